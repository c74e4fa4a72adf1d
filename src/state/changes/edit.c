#include "state/changes/edit.h"

#include "base/memory.h"
#include "state/changes/pending.h"
#include "state/merge/merge.h"

bool gs_pending_exists(const char *folder, const char *name)
{
    gs_pending_lock();
    bool exists = gs_pending_find(folder, name) != NULL;
    gs_pending_unlock();
    return exists;
}

static gs_status load_with(gs_table *rows, const gs_pending *p, gs_stored *stored, const gs_snapshot_options *options,
                           gs_error *error)
{
    GS_TRY(gs_pending_collect(rows, p, NULL, options->host, error));
    gs_snapshot_options merging = gs_pending_options(p, rows, options->host);
    GS_TRY(gs_stored_load(stored, p->folder, p->name, rows, options, error));
    if (!stored->path)
        GS_TRY(gs_stored_target(&stored->path, p->folder, p->name, p->use_csv, error));
    stored->is_loaded = true;
    return gs_merge_into(stored, rows, stored->path, &merging, error);
}

gs_status gs_pending_load(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                          const gs_snapshot_options *options, gs_error *error)
{
    gs_table rows = {0};
    gs_pending_lock();
    const gs_pending *p = gs_pending_find(folder, name);
    gs_status status = p ? load_with(&rows, p, stored, options, error) : GS_OK;
    gs_pending_unlock();
    gs_table_free(&rows);
    return p ? status : gs_stored_load(stored, folder, name, batch, options, error);
}

/* Clears `is_final` for the rows that are pending as they are, and takes all other pending rows out. */
static gs_status keep_pending(uint8_t *is_final, gs_pending *p, const gs_prints *rows, gs_error *error)
{
    const gs_digest_map *pending;
    gs_digest_map kept = {0};
    gs_status status = gs_pending_marks(&pending, p, error);
    for (int64_t row = 0; row < rows->count && status == GS_OK; row++) {
        is_final[row] = !gs_marks_match(gs_prints_find(pending, rows, row), rows->marks[row]);
        if (!is_final[row])
            status = gs_digest_map_put(NULL, &kept, rows->identities[row].digest, 0, error);
    }
    GS_EACH_BATCH (batch, p)
        for (int64_t row = 0; row < batch->prints.count && status == GS_OK; row++)
            if (gs_prints_find(&kept, &batch->prints, row) < 0)
                gs_pending_remove_row(p, batch, row);
    gs_digest_map_free(&kept);
    return status;
}

static gs_status split(uint8_t *is_final, gs_pending *p, const gs_table *rows, const gs_host *host, gs_error *error)
{
    gs_prints prints = {0};
    gs_key key = {(const char *const *)p->keys.items, p->keys.count};
    gs_status status = rows->row_count > 0 ? gs_key_check(key, &rows->type, p->name, "a key", error) : GS_OK;
    if (status == GS_OK)
        status = gs_prints_read(&prints, rows, &rows->type, key, host, error);
    if (status == GS_OK)
        status = keep_pending(is_final, p, &prints, error);
    gs_prints_free(&prints);
    return status;
}

gs_status gs_pending_replace(const char *folder, const char *name, const gs_table *rows,
                             const gs_snapshot_options *options, gs_error *error)
{
    uint8_t *is_final;
    gs_table final = {0};
    gs_snapshot_options writing = {
        .host = options->host, .dialect = options->dialect, .use_csv = options->use_csv, .overwrite = true};
    GS_TRY(gs_allocate(is_final, rows->row_count, error));
    gs_pending_lock();
    gs_pending *p = gs_pending_find(folder, name);
    gs_status status = p ? split(is_final, p, rows, options->host, error) : GS_OK;
    gs_pending_unlock();
    if (status == GS_OK)
        status = gs_table_filter(&final, rows, &rows->type, p ? is_final : NULL, options->host, error);
    if (status == GS_OK)
        status = gs_merge_file(folder, name, &final, (gs_unmatched){0}, &writing, error);
    gs_table_free(&final);
    free(is_final);
    return status;
}
