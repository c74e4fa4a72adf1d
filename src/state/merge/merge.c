#include "state/merge/merge.h"

#include <inttypes.h>

#include "base/files/file.h"
#include "base/host.h"
#include "base/memory.h"
#include "state/merge/rows.h"
#include "state/merge/write.h"
#include "state/snapshot/result.h"
#include "state/snapshot/stored_csv.h"

/* Moves the result and its metadata into the stored snapshot, which the plan has done with. */
static void hand_over(gs_merge_plan *plan, gs_table *result)
{
    gs_stored *stored = plan->stored;
    gs_table_free(&stored->table);
    gs_snapshot_metadata_free(&stored->metadata);
    stored->table = *result;
    stored->is_loaded = true;
    stored->metadata = plan->metadata;
    *result = (gs_table){0};
    plan->metadata = (gs_snapshot_metadata){0};
}

gs_status gs_merge_into(gs_stored *stored, const gs_table *batch, const char *label, const gs_snapshot_options *options,
                        gs_error *error)
{
    gs_merge_plan plan = {.stored = stored, .options = options, .label = label};
    gs_table result = {0};
    stored->host = options->host;
    gs_status status = gs_merge_plan_make(&plan, batch, error);
    if (status == GS_OK)
        status = gs_merged_table(&result, &plan, error);
    hand_over(&plan, &result);
    gs_merge_plan_free(&plan);
    return status;
}

/* One change of a snapshot's file. Set the first group of fields, and close it also after a failure. */
typedef struct update {
    const char *folder, *name;
    gs_snapshot_options options;
    gs_merge_plan plan;

    gs_stored stored;
    char *target;
    gs_draft draft;
    char *hidden_target; /* Of a CSV file's metadata. */
    gs_draft hidden_draft;
    gs_table result;
} update;

static void close_update(update *u)
{
    gs_draft_close(&u->draft);
    gs_draft_close(&u->hidden_draft);
    gs_merge_plan_free(&u->plan);
    gs_stored_close(&u->stored);
    gs_table_free(&u->result);
    free(u->target);
    free(u->hidden_target);
}

static gs_status write_csv_metadata(update *u, gs_error *error)
{
    struct stat written;
    char *json;
    if (fstat(u->draft.fd, &written) != 0)
        return gs_fail_errno(error, "cannot write %s", u->target);
    gs_snapshot_metadata metadata = u->plan.metadata;
    metadata.size = written.st_size;
    GS_TRY(gs_csv_metadata_path(&u->hidden_target, u->target, error));
    GS_TRY(gs_draft_open(&u->hidden_draft, u->hidden_target, error));
    GS_TRY(gs_snapshot_metadata_write(&json, &metadata, &u->plan.type, true, error));
    gs_status status = gs_file_write(u->hidden_draft.fd, gs_text_of(json), u->hidden_target, error);
    free(json);
    return status;
}

static bool changes_nothing(const update *u)
{
    const gs_merge_plan *plan = &u->plan;
    return plan->removed.count == 0 && plan->added.row_count == 0 &&
           (plan->only_removes || (!u->options.use_csv && gs_can_copy_groups(plan)));
}

static gs_status write_drafts(update *u, const gs_table *result, gs_error *error)
{
    GS_TRY(gs_draft_open(&u->draft, u->target, error));
    if (!u->options.use_csv)
        return gs_write_merged_parquet(&u->draft, u->target, &u->plan, result, error);
    GS_TRY(gs_write_merged_csv(&u->draft, u->target, &u->plan, error));
    return write_csv_metadata(u, error);
}

/* Publishes the drafts, and removes the file that their rows came from if that is another. No other file is touched. */
static gs_status publish(update *u, const char *replaced, gs_error *error)
{
    const gs_host *host = u->options.host;
    bool is_other = replaced && strcmp(replaced, u->target) != 0;
    if (is_other && !u->hidden_target)
        GS_TRY(gs_csv_metadata_path(&u->hidden_target, replaced, error));
    GS_TRY(gs_host_check(host, error));
    /* Without the CSV file that has its size, this counts for nothing. */
    if (u->options.use_csv)
        GS_TRY(gs_draft_publish(&u->hidden_draft, u->hidden_target, error));
    GS_TRY(gs_draft_publish(&u->draft, u->target, error));
    if (!is_other)
        return GS_OK;

    gs_status status = gs_publish_remove(replaced, error);
    /* A Parquet file hides the CSV, so its removal is what publishes that. Any other no longer counts. */
    if (u->options.use_csv && !u->stored.is_stranded) {
        gs_file_sync_folder(replaced);
        return status;
    }
    if (status == GS_OK && !u->options.use_csv)
        status = gs_publish_remove(u->hidden_target, error);
    if (status != GS_OK)
        gs_host_warn(host, "%s", error->message);
    return GS_OK;
}

static void free_map(void *map)
{
    gs_digest_map_free(map);
}

/* The parents that earlier merges of this job have replaced, or NULL. Their stored rows are the job's own, so a later
 * chunk of the same batch must leave them. */
static gs_status find_replaced_parents(gs_digest_map **parents, const update *u, gs_error *error)
{
    char real[PATH_MAX];
    *parents = NULL;
    if (u->options.replace_by_count == 0)
        return GS_OK;
    if (!realpath(*u->folder ? u->folder : ".", real))
        return gs_fail_errno(error, "cannot use the folder %s", u->folder);
    gs_buffer key = {0};
    gs_buffer_printf(&key, "replace_by\n%s\n%s", real, u->name);
    for (size_t i = 0; i < u->options.replace_by_count; i++)
        gs_buffer_printf(&key, "\n%s", u->options.replace_by[i]);
    gs_buffer_append_char(&key, '\0');
    void *state = NULL;
    gs_status status = gs_buffer_check(&key, error);
    if (status == GS_OK)
        status = gs_job_state(&state, key.data, sizeof **parents, free_map, error);
    gs_buffer_free(&key);
    *parents = state;
    return status;
}

/* The stored snapshot has been found, under its lock. `replaced` is the file to remove afterwards, or NULL. */
static gs_status carry_out(update *u, gs_snapshot *merged, const gs_table *batch, const char *replaced, gs_error *error)
{
    gs_merge_plan *plan = &u->plan;
    gs_batch_keys *by_parent = &plan->indexes[GS_BY_PARENT];
    gs_digest_map *parents;
    GS_TRY(gs_stored_target(&u->target, u->folder, u->name, u->options.use_csv, error));
    GS_TRY(gs_stored_open(&u->stored, batch, &u->options, error));
    GS_TRY(find_replaced_parents(&parents, u, error));
    by_parent->spared = parents;
    plan->stored = &u->stored;
    plan->options = &u->options;
    plan->label = u->target;
    GS_TRY(gs_merge_plan_make(plan, batch, error));
    if (parents)
        GS_TRY(gs_digest_map_reserve(parents, parents->count + by_parent->rows.count, error));

    bool is_batch = u->stored.table.type.child_count == 0 && plan->added.row_count == batch->row_count;
    if (merged)
        GS_TRY(gs_merged_table(&u->result, plan, error));
    if (!changes_nothing(u))
        GS_TRY(write_drafts(u, merged ? &u->result : NULL, error));
    if (merged) {
        hand_over(plan, &u->result);
        GS_TRY(gs_result_from_stored(merged, &u->stored, &u->options, error));
        merged->is_batch = is_batch;
        merged->is_csv = u->options.use_csv;
    }
    /* Last, so that any failure or interruption leaves the snapshot as it was. */
    if (u->draft.path)
        GS_TRY(publish(u, replaced, error));
    if (parents)
        gs_digest_map_add_all(parents, &by_parent->rows);
    return GS_OK;
}

/* A CSV file that a Parquet one hides is about to be written. It may have rows of its own, so the Parquet file's are
 * merged into it first. */
static gs_status fold_into_csv(const update *outer, gs_error *error)
{
    const gs_snapshot_options *given = &outer->options;
    if (given->key_count == 0)
        return gs_fail(error, GS_ERROR_ARGUMENT,
                       "%s has a CSV file beside it, and without keys the two cannot be merged; remove one of them",
                       outer->stored.path);
    gs_stored parquet;
    update u = {.folder = outer->folder,
                .name = outer->name,
                .options = {.host = given->host,
                            .dialect = given->dialect,
                            .keys = given->keys,
                            .key_count = given->key_count,
                            .use_csv = true,
                            .encoding = given->encoding}};
    gs_status status = gs_stored_load(&parquet, u.folder, u.name, NULL, &u.options, error);
    if (status == GS_OK)
        status = gs_stored_find_csv(&u.stored, u.folder, u.name, given->host, error);
    if (status == GS_OK)
        status = carry_out(&u, NULL, &parquet.table, parquet.target, error);
    close_update(&u);
    gs_stored_close(&parquet);
    return status;
}

static gs_status update_locked(update *u, gs_snapshot *merged, const gs_table *batch, gs_error *error)
{
    const gs_host *host = u->options.host;
    gs_stored *stored = &u->stored;
    GS_TRY(gs_stored_find(stored, u->folder, u->name, host, error));
    if (u->plan.only_removes && !stored->path)
        return GS_OK;
    if (u->plan.only_removes)
        u->options.use_csv = stored->is_csv;
    else if (!host || !host->parquet.write) /* A build without Parquet. A stored Parquet file is still an error. */
        u->options.use_csv = true;

    if (u->options.overwrite) {
        free(stored->path);
        stored->path = NULL;
        stored->is_csv = false;
    } else if (u->options.use_csv && stored->hides_csv) {
        GS_TRY(fold_into_csv(u, error));
        gs_stored_close(stored);
        GS_TRY(gs_stored_find(stored, u->folder, u->name, host, error));
    }
    return carry_out(u, merged, batch, stored->target, error);
}

static gs_status run_update(update *u, gs_snapshot *merged, const gs_table *batch, gs_error *error)
{
    gs_lock lock;
    gs_status status = gs_stored_lock(&lock, u->folder, u->name, u->options.host, error);
    if (status == GS_OK)
        status = update_locked(u, merged, batch, error);
    gs_draft_close(&u->draft);
    gs_draft_close(&u->hidden_draft);
    gs_lock_release(&lock);
    return status;
}

gs_status gs_merge_file(const char *folder, const char *name, const gs_table *batch, gs_unmatched unmatched,
                        const gs_snapshot_options *options, gs_error *error)
{
    update u = {.folder = folder, .name = name, .options = *options, .plan.unmatched = unmatched};
    gs_status status = run_update(&u, NULL, batch, error);
    close_update(&u);
    return status;
}

gs_status gs_merge_file_and_log(gs_snapshot *merged, const char *folder, const char *name, const gs_table *batch,
                                const gs_snapshot_options *options, int64_t started, gs_error *error)
{
    update u = {.folder = folder, .name = name, .options = *options};
    const gs_matches *removed = &u.plan.removed;
    gs_status status = run_update(&u, merged, batch, error);
    if (status == GS_OK && removed->unpadded_count > 0)
        gs_host_warn(options->host,
                     "%s: %" PRId64 " stored rows were replaced whose keys match only as integers, as 100 does 0100; "
                     "another program stored them that way",
                     u.target, removed->unpadded_count);
    if (status == GS_OK)
        gs_host_info(options->host, started,
                     "%s: %" PRId64 " rows in, %" PRId64 " stored rows replaced or removed, %" PRId64
                     " in the snapshot",
                     name, batch->row_count, removed->count, gs_merge_plan_row_count(&u.plan));
    close_update(&u);
    return status;
}

gs_status gs_merge_remove(const char *folder, const char *name, const gs_table *rows,
                          const gs_snapshot_options *options, gs_error *error)
{
    update u = {.folder = folder, .name = name, .options = *options, .plan.only_removes = true};
    gs_status status = run_update(&u, NULL, rows, error);
    close_update(&u);
    return status;
}
