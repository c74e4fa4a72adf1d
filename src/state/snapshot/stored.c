#include "state/snapshot/stored.h"

#include <errno.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "parquet/pandas.h"
#include "state/convert.h"
#include "state/snapshot/stored_csv.h"

/* The first that exists is the snapshot. hotglue's package leaves the last two when it is killed. */
enum { PARQUET, CSV, STRANDED_PARQUET, STRANDED_CSV, FILE_COUNT };
static const char *const suffixes[FILE_COUNT] = {
    ".snapshot.parquet",
    ".snapshot.csv",
    ".snapshot.parquet" GS_STRANDED_SUFFIX,
    ".snapshot.csv" GS_STRANDED_SUFFIX,
};

gs_status gs_stored_target(char **path, const char *folder, const char *name, bool is_csv, gs_error *error)
{
    return gs_path_inside(path, folder, name, suffixes[is_csv ? CSV : PARQUET], error);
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

static gs_status find_file(gs_stored *stored, const char *folder, const char *name, int file, const gs_host *host,
                           gs_error *error)
{
    *stored = (gs_stored){.host = host};
    GS_TRY(gs_path_inside(&stored->target, folder, name, suffixes[file], error));
    GS_TRY(gs_publish_resolve(&stored->path, stored->target, host, error));
    if (stored->path && stat(stored->path, &stored->found) == 0) {
        stored->is_csv = file == CSV || file == STRANDED_CSV;
        stored->is_stranded = file >= STRANDED_PARQUET;
        return GS_OK;
    }
    if (stored->path && errno != ENOENT)
        return gs_fail_errno(error, "cannot read %s", stored->path);
    gs_stored_close(stored);
    stored->host = host;
    return GS_OK;
}

gs_status gs_stored_find_csv(gs_stored *stored, const char *folder, const char *name, const gs_host *host,
                             gs_error *error)
{
    return find_file(stored, folder, name, CSV, host, error);
}

gs_status gs_stored_find(gs_stored *stored, const char *folder, const char *name, const gs_host *host, gs_error *error)
{
    GS_TRY(find_file(stored, folder, name, PARQUET, host, error));
    if (stored->path) {
        gs_stored csv;
        gs_status status = find_file(&csv, folder, name, CSV, host, error);
        stored->hides_csv = csv.path != NULL;
        gs_stored_close(&csv);
        return status;
    }
    for (int file = CSV; file < FILE_COUNT && !stored->path; file++)
        GS_TRY(find_file(stored, folder, name, file, host, error));
    return GS_OK;
}

static void drop_row_labels(gs_type *type)
{
    size_t kept = 0;
    for (size_t i = 0; i < type->child_count; i++) {
        if (gs_pandas_is_row_labels(gs_text_of(gs_type_name(&type->children[i]))))
            gs_type_free(&type->children[i]);
        else
            type->children[kept++] = type->children[i];
    }
    type->child_count = kept;
}

static gs_status read_footer_pairs(gs_snapshot_metadata *metadata, const gs_footer *footer, gs_error *error)
{
    GS_TRY(gs_pandas_metadata_read(&metadata->nullable, gs_footer_value(footer, GS_PANDAS_KEY), error));
    GS_TRY(gs_snapshot_metadata_read(metadata, gs_footer_value(footer, GS_SNAPSHOT_METADATA_KEY), error));
    /* pyarrow carries a file's metadata over into one with other rows. */
    if (metadata->version > 1 && metadata->size != footer->row_count)
        gs_names_free(&metadata->unique);
    return GS_OK;
}

static gs_status open_parquet(gs_stored *stored, const gs_snapshot_options *options, gs_error *error)
{
    gs_snapshot_metadata *metadata = &stored->metadata;
    const gs_type *type = &stored->table.type;
    GS_TRY(gs_footer_read(&stored->footer, stored->path, error));
    GS_TRY(gs_error_locate(error, read_footer_pairs(metadata, &stored->footer, error), "%s", stored->path));
    GS_TRY(gs_stored_take_type(stored, error));
    drop_row_labels(&stored->table.type);
    for (const gs_type *column = type->children; !metadata->version && column < type->children + type->child_count;
         column++) {
        if (gs_is_number(column) && column->kind != GS_KIND_DECIMAL && gs_is_key_column(column, options)) {
            GS_TRY(gs_names_add(NULL, &metadata->unpadded, gs_text_of(gs_type_name(column)), error));
            metadata->inherited_rows = INT64_MAX;
        }
    }
    return GS_OK;
}

gs_status gs_stored_open(gs_stored *stored, const gs_table *batch, const gs_snapshot_options *options, gs_error *error)
{
    if (!stored->path)
        return gs_type_nest(&stored->table.type, GS_KIND_STRUCT, 0, error);
    return stored->is_csv ? gs_stored_open_csv(stored, batch, options, error) : open_parquet(stored, options, error);
}

static gs_status load_rows(gs_stored *stored, gs_error *error)
{
    gs_table rows = {0};
    gs_walk walk = gs_stored_walk(stored, &rows.type);
    walk.into = &rows;
    gs_status status = gs_type_copy_plain(&rows.type, &stored->table.type, NULL, error);
    if (status == GS_OK)
        status = gs_stored_rows(&walk.input, stored, (gs_key){0}, error);
    status = gs_walk_finish(&walk, status, error);
    gs_table_free(&stored->table);
    stored->table = rows;
    stored->is_loaded = true;
    return status;
}

typedef gs_status (*find_step)(gs_stored *, const char *folder, const char *name, const gs_host *, gs_error *);

static bool was_replaced(const gs_stored *stored, find_step find, const char *folder, const char *name)
{
    gs_stored now;
    const struct stat *a = &stored->found, *b = &now.found;
    bool is_known = find(&now, folder, name, stored->host, &(gs_error){0}) == GS_OK;
    bool differs =
        !now.path != !stored->path || a->st_ino != b->st_ino || a->st_size != b->st_size || a->st_mtime != b->st_mtime;
    gs_stored_close(&now);
    return is_known && differs;
}

static gs_status load(gs_stored *stored, find_step find, const char *folder, const char *name, const gs_table *batch,
                      const gs_snapshot_options *options, gs_error *error)
{
    for (;;) {
        GS_TRY(find(stored, folder, name, options->host, error));
        /* While it is open, no later file can get the same number. */
        int pin = -1;
        if (stored->path)
            gs_file_open_to_read(&pin, stored->path, error);
        gs_status status = gs_stored_open(stored, batch, options, error);
        if (status == GS_OK)
            status = load_rows(stored, error);
        bool is_stale =
            status != GS_ERROR_HOST && status != GS_ERROR_CANCELLED && was_replaced(stored, find, folder, name);
        if (pin >= 0)
            close(pin);
        if (!is_stale)
            return status;
        gs_stored_close(stored);
        GS_TRY(gs_host_check(options->host, error));
    }
}

gs_status gs_stored_load(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                         const gs_snapshot_options *options, gs_error *error)
{
    return load(stored, gs_stored_find, folder, name, batch, options, error);
}

gs_status gs_stored_load_csv(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                             const gs_snapshot_options *options, gs_error *error)
{
    return load(stored, gs_stored_find_csv, folder, name, batch, options, error);
}

void gs_stored_close(gs_stored *stored)
{
    free(stored->path);
    free(stored->target);
    gs_snapshot_metadata_free(&stored->metadata);
    gs_table_free(&stored->table);
    gs_footer_free(&stored->footer);
    gs_scan_free(stored->scan);
    *stored = (gs_stored){0};
}
