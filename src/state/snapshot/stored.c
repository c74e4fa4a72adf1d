#include "state/snapshot/stored.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/host.h"
#include "base/memory.h"
#include "parquet/pandas.h"
#include "parquet/port.h"
#include "publish/publish.h"
#include "state/snapshot/metadata.h"
#include "state/snapshot/stored_csv.h"
#include "write/formats.h"

/* Writers and readers hold several row groups at once. */
#define GROUP_BYTES ((int64_t)4 << 20)

/* The first that exists is the snapshot. hotglue's package leaves the last two when it is killed. */
static const struct {
    const char *suffix;
    bool is_csv, is_stranded;
} files[] = {
    {".snapshot.parquet", false, false},
    {".snapshot.csv", true, false},
    {".snapshot.parquet" GS_STRANDED_SUFFIX, false, true},
    {".snapshot.csv" GS_STRANDED_SUFFIX, true, true},
};

gs_status gs_stored_target(char **path, const char *folder, const char *name, bool is_csv, gs_error *error)
{
    return gs_path_inside(path, folder, name, files[is_csv].suffix, error);
}

gs_status gs_stored_lock(gs_lock *lock, const char *folder, const char *name, const gs_host *host, gs_error *error)
{
    char *stem;
    *lock = (gs_lock){0};
    GS_TRY(gs_path_inside(&stem, folder, name, ".snapshot", error));
    gs_status status = gs_publish_lock(lock, stem, host, error);
    free(stem);
    return status;
}

gs_status gs_stored_find(gs_stored *stored, const char *folder, const char *name, const gs_host *host, gs_error *error)
{
    *stored = (gs_stored){.host = host};
    for (size_t i = 0; i < GS_COUNT(files); i++) {
        char *target;
        GS_TRY(gs_path_inside(&target, folder, name, files[i].suffix, error));
        gs_status status = gs_publish_resolve(&stored->path, target, host, error);
        free(target);
        GS_TRY(status);
        if (stored->path && stat(stored->path, &stored->found) == 0) {
            stored->is_csv = files[i].is_csv;
            stored->is_stranded = files[i].is_stranded;
            return GS_OK;
        }
        if (stored->path && errno != ENOENT)
            return gs_fail_errno(error, "cannot read %s", stored->path);
        free(stored->path);
        stored->path = NULL;
    }
    return GS_OK;
}

gs_status gs_stored_take_type(gs_stored *stored, gs_error *error)
{
    gs_input input;
    gs_type_free(&stored->table.type);
    gs_status status = gs_stored_rows(&input, stored, (gs_key){0}, error);
    stored->table.type = input.type;
    input.type = (gs_type){0};
    gs_input_close(&input);
    return status;
}

/* pandas stores the row labels of a filtered frame under such a name. They are no data. */
static void drop_row_labels(gs_type *type)
{
    size_t kept = 0;
    for (size_t i = 0; i < type->child_count; i++) {
        if (gs_text_starts_with(gs_text_of(gs_type_name(&type->children[i])), GS_TEXT("__index_level_")))
            gs_type_free(&type->children[i]);
        else
            type->children[kept++] = type->children[i];
    }
    type->child_count = kept;
}

gs_status gs_stored_open(gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options, gs_error *error)
{
    if (!stored->path)
        return gs_type_nest(&stored->table.type, GS_KIND_STRUCT, 0, error);
    if (stored->is_csv)
        return gs_stored_open_csv(stored, batch, options, error);
    GS_TRY(gs_stored_take_type(stored, error));
    drop_row_labels(&stored->table.type);
    GS_TRY(gs_snapshot_metadata_read(&stored->notes, stored->path, error));
    gs_snapshot_metadata_mark_json(&stored->notes, &stored->table.type);
    return GS_OK;
}

gs_status gs_stored_rows(gs_input *input, const gs_stored *stored, gs_key columns, gs_error *error)
{
    struct ArrowArrayStream rows;
    const char *const *names = columns.count > 0 ? columns.names : NULL;
    *input = (gs_input){0};
    if (stored->is_loaded || !stored->path)
        return gs_table_open(input, &stored->table, error);
    if (stored->is_csv) {
        GS_TRY(gs_scan_rows(&rows, stored->scan, names, columns.count, error));
        return gs_input_open_table(input, &rows, error);
    }
    gs_parquet_read_options options = {
        .columns = names, .column_count = columns.count, .batch_bytes = GS_PARQUET_PASSING_BYTES};
    GS_TRY(gs_parquet_read(input, stored->path, NULL, options, stored->host, error));
    gs_snapshot_metadata_mark_json(&stored->notes, &input->type);
    return GS_OK;
}

static gs_status load_rows(gs_stored *stored, gs_error *error)
{
    gs_table rows = {0};
    gs_walk walk = {.host = stored->host, .type = &rows.type, .source = stored->path, .into = &rows};
    gs_status status = gs_type_copy_plain(&rows.type, &stored->table.type, NULL, error);
    if (status == GS_OK)
        status = gs_stored_rows(&walk.input, stored, (gs_key){0}, error);
    if (status == GS_OK)
        status = gs_walk_run(&walk, true, error);
    gs_walk_close(&walk);
    gs_table_free(&stored->table);
    stored->table = rows;
    stored->is_loaded = true;
    return status;
}

static bool was_replaced(const gs_stored *stored, const char *folder, const char *name)
{
    gs_stored now;
    const struct stat *a = &stored->found, *b = &now.found;
    bool is_known = gs_stored_find(&now, folder, name, stored->host, &(gs_error){0}) == GS_OK;
    bool differs =
        !now.path != !stored->path || a->st_ino != b->st_ino || a->st_size != b->st_size || a->st_mtime != b->st_mtime;
    gs_stored_close(&now);
    return is_known && differs;
}

gs_status gs_stored_load(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                         const gs_snapshot_options *options, gs_error *error)
{
    for (;;) {
        GS_TRY(gs_stored_find(stored, folder, name, options->host, error));
        /* While it is open, no later file can get the same number. */
        int pin = -1;
        if (stored->path)
            gs_file_open_to_read(&pin, stored->path, error);
        gs_status status = gs_stored_open(stored, batch, options, error);
        if (status == GS_OK)
            status = load_rows(stored, error);
        bool is_stale = status != GS_ERROR_HOST && status != GS_ERROR_CANCELLED && was_replaced(stored, folder, name);
        if (pin >= 0)
            close(pin);
        if (!is_stale)
            return status;
        gs_stored_close(stored);
        GS_TRY(gs_host_check(options->host, error));
    }
}

void gs_stored_close(gs_stored *stored)
{
    free(stored->path);
    gs_snapshot_metadata_free(&stored->notes);
    gs_table_free(&stored->table);
    gs_scan_free(stored->scan);
    gs_names_free(&stored->untyped);
    *stored = (gs_stored){0};
}

/* Columns of any JSON values are stored as their text. A struct would gain members, and mixed values lose types. */
static gs_status write_parquet(const gs_draft *draft, const char *path, gs_input *input,
                               const gs_snapshot_metadata *notes, const gs_export_options *options, gs_error *error)
{
    char *own = NULL, *pandas = NULL;
    gs_status status = gs_snapshot_metadata_for_snapshots(&own, notes, &input->type, error);
    if (status == GS_OK)
        status = gs_pandas_metadata_write(&pandas, &notes->nullable, &input->type, error);
    for (gs_type *column = input->type.children; column < input->type.children + input->type.child_count; column++) {
        if (column->kind == GS_KIND_JSON) {
            column->kind = GS_KIND_TEXT;
            free(column->metadata);
            column->metadata = NULL;
        }
    }
    gs_pair pairs[] = {{GS_SNAPSHOT_METADATA_KEY, own}, {GS_PANDAS_KEY, pandas}};
    /* A snapshot is read whole, so it needs no statistics. */
    gs_parquet_write_options file = {pairs, pandas ? 2 : 1, options->row_group_size, GROUP_BYTES,
                                     .omit_statistics = true};
    if (status == GS_OK)
        status = gs_write_parquet(draft, path, input, &file, options, error);
    free(own);
    free(pandas);
    return status;
}

gs_status gs_stored_remove_others(const char *kept, bool is_csv, const gs_host *host, gs_error *error)
{
    int stem_size = (int)(strlen(kept) - strlen(files[is_csv].suffix));
    for (size_t i = 0; i < GS_COUNT(files); i++) {
        if (i == (size_t)is_csv)
            continue;
        gs_short_path path = gs_path_format("%.*s%s", stem_size, kept, files[i].suffix);
        /* A Parquet file hides the CSV, so its removal is what publishes that. The others no longer count. */
        bool publishes = i == 0 && (access(path.text, F_OK) == 0 || errno != ENOENT);
        gs_status status = gs_publish_remove(path.text, error);
        if (status == GS_OK && publishes)
            gs_file_sync_folder(path.text);
        if (status != GS_OK && i == 0)
            return status;
        if (status != GS_OK)
            gs_host_warn(host, "%s", error->message);
    }
    return GS_OK;
}

gs_status gs_stored_write(gs_draft *draft, const char *target, struct ArrowArrayStream *rows,
                          const gs_snapshot_metadata *notes, const gs_snapshot_options *options, gs_error *error)
{
    gs_export_options writing = {
        .host = options->host, .habits = options->habits, .row_group_size = options->row_group_size};
    gs_input input;
    gs_status status = gs_input_open(&input, rows, error);
    if (status == GS_OK)
        status = gs_draft_open(draft, target, error);
    if (status == GS_OK)
        status = options->use_csv ? gs_write_csv(draft, target, &input, &writing, error)
                                  : write_parquet(draft, target, &input, notes, &writing, error);
    gs_input_close(&input);
    return status;
}

gs_status gs_stored_publish(gs_draft *draft, const char *target, const gs_snapshot_options *options, gs_error *error)
{
    GS_TRY(gs_host_check(options->host, error));
    GS_TRY(gs_draft_publish(draft, target, error));
    return gs_stored_remove_others(target, options->use_csv, options->host, error);
}
