/* The rule behind all of this: when in doubt, repeat a row. */
#include "state/changes/commit.h"

#include "gluestick/changes.h"

#include "base/host.h"
#include "base/memory.h"
#include "state/changes/pending.h"
#include "state/merge/merge.h"

/* The name as the user gave it. */
static gs_text user_name(const gs_pending *p)
{
    return (gs_text){p->name, strlen(p->name) - strlen(GS_HASH_SUFFIX)};
}

static bool has_name(const gs_pending *p, const char *name)
{
    return name && gs_path_compare_names(user_name(p), gs_text_of(name)) == 0;
}

/* Rows may have been handed into a job or out of one, but jobs are separate from each other. */
static bool concerns(const gs_pending_batch *batch, const void *job)
{
    return !job || !batch->job || batch->job == job;
}

/* Returns whether any row was left to withdraw. */
static bool withdraw(gs_pending *p, gs_pending_batch *batch)
{
    bool has_withdrawn = false;
    for (int64_t row = 0; row < batch->prints.count; row++)
        has_withdrawn |= gs_pending_withdraw_row(p, batch, row);
    batch->is_exported = true;
    if (!batch->has_withdrawn_rows)
        gs_pending_remove(p, batch, false);
    return has_withdrawn;
}

static void warn_of_repeat(const gs_pending *p, const char *cause, const gs_host *host)
{
    gs_host_warn(host, "%s, so the changed rows of %s will be sent again", cause, GS_QUOTE(user_name(p)));
}

typedef enum extent { UNEXPORTED, NOT_WHOLLY_EXPORTED, EVERY_BATCH } extent;

static void withdraw_from(gs_pending *p, extent which, const void *job, const char *cause, const gs_host *host)
{
    bool has_withdrawn = false;
    GS_EACH_BATCH (batch, p)
        if (concerns(batch, job) && which >= (batch->is_exported    ? EVERY_BATCH
                                              : batch->was_filtered ? NOT_WHOLLY_EXPORTED
                                                                    : UNEXPORTED))
            has_withdrawn |= withdraw(p, batch);
    if (has_withdrawn)
        warn_of_repeat(p, cause, host);
}

static bool is_known(const char *name)
{
    const gs_pending *p = gs_pending_first();
    while (p && !has_name(p, name))
        p = p->next;
    return p != NULL;
}

void gs_fingerprints_withdraw(gs_withdrawal which, const char *name, const char *cause, const gs_host *host)
{
    gs_pending_lock();
    const void *job = gs_job_identity();
    /* Unless it is another stream's, the trouble may have stopped the rest of a frame that was split. */
    extent others = is_known(name) ? UNEXPORTED : NOT_WHOLLY_EXPORTED;
    for (gs_pending *p = gs_pending_first(); p; p = p->next)
        withdraw_from(p, which == GS_WITHDRAW_ALL || has_name(p, name) ? EVERY_BATCH : others, job, cause, host);
    gs_pending_unlock();
}

/* How near to an export a batch was taken. */
typedef enum distance { SAME_THREAD_AND_JOB, SAME_THREAD, OTHER_THREAD, OUT_OF_REACH } distance;

static distance distance_of(const gs_pending *p, const gs_pending_batch *batch, const char *name, const void *job)
{
    if (!has_name(p, name) || !concerns(batch, job))
        return OUT_OF_REACH;
    return batch->thread != gs_thread_number() ? OTHER_THREAD : batch->job == job ? SAME_THREAD_AND_JOB : SAME_THREAD;
}

/* Code that has taken rows of the name exports its own. Other code was handed some. Only their number tells which rows
 * an export had, so no batch counts as exported until there have been enough for all that are as near. */
static void count_exported(const gs_export_outcome *sent)
{
    const char *name = sent->name;
    int64_t row_count = sent->row_count;
    const void *job = gs_job_identity();
    distance nearest = OTHER_THREAD;
    int64_t unsent_counts[OUT_OF_REACH + 1] = {0}, waiting_counts[OUT_OF_REACH + 1] = {0};
    for (gs_pending *p = gs_pending_first(); p; p = p->next) {
        GS_EACH_BATCH (batch, p) {
            distance d = distance_of(p, batch, name, job);
            nearest = d < nearest ? d : nearest;
            unsent_counts[d] += batch->is_exported ? 0 : batch->unsent_count;
            waiting_counts[d] += !batch->is_exported && !batch->was_filtered;
        }
    }
    bool is_enough = row_count >= unsent_counts[nearest];
    /* With several batches, or rows that were handed out, a short export may just be the first of several. */
    bool is_filtered = row_count > 0 && nearest != OTHER_THREAD && waiting_counts[nearest] == 1;
    for (gs_pending *p = gs_pending_first(); p; p = p->next) {
        GS_EACH_BATCH (batch, p) {
            if (batch->is_exported || distance_of(p, batch, name, job) != nearest)
                continue;
            int64_t share = row_count < batch->unsent_count ? row_count : batch->unsent_count;
            batch->unsent_count -= share;
            row_count -= share;
            batch->is_exported = is_enough;
            batch->was_filtered |= is_filtered;
            batch->file = batch->file || sent->row_count == 0 ? batch->file : sent->file;
            /* An export in a job has sent nothing until that commits, so the batch becomes the job's. */
            if (is_enough && job)
                batch->job = job;
        }
    }
}

static void withdraw_replaced(uint64_t file, const gs_host *host)
{
    const void *job = gs_job_identity();
    for (gs_pending *p = gs_pending_first(); p; p = p->next) {
        bool has_withdrawn = false;
        GS_EACH_BATCH (batch, p)
            if (batch->file == file && concerns(batch, job))
                has_withdrawn |= withdraw(p, batch);
        if (has_withdrawn)
            warn_of_repeat(p, "an export replaced an earlier one", host);
    }
}

static void note_export(const gs_export_outcome *sent, gs_status status, const gs_host *host)
{
    gs_pending_lock();
    if (sent->has_replaced)
        withdraw_replaced(sent->file, host);
    if (status == GS_OK)
        count_exported(sent);
    else
        gs_fingerprints_withdraw(GS_WITHDRAW_UNEXPORTED, sent->name, "an export failed", host);
    gs_pending_unlock();
}

/* Withdraws the rows whose keys these rows have in the columns of `key`. False unless it finds each. */
static bool withdraw_keys(gs_pending *p, const gs_table *rows, gs_key key, const void *job, const gs_host *host)
{
    gs_error ignored;
    gs_type type = {0};
    gs_prints skipped = {0};
    gs_digest_map wanted = {0}, found = {0};
    bool is_sure = key.count > 0 && gs_key_check(key, &rows->type, "", "", &ignored) == GS_OK &&
                   gs_key_type(&type, key, &rows->type, &ignored) == GS_OK &&
                   gs_prints_read(&skipped, rows, &type, key, host, &ignored) == GS_OK &&
                   gs_prints_index(&wanted, NULL, &skipped, &ignored) == GS_OK;
    GS_EACH_BATCH (batch, p) {
        for (int64_t row = 0; is_sure && concerns(batch, job) && row < batch->prints.count; row++) {
            if (gs_prints_find(&wanted, &batch->prints, row) < 0)
                continue;
            gs_pending_withdraw_row(p, batch, row);
            is_sure = gs_digest_map_put(NULL, &found, batch->prints.identities[row].digest, 0, &ignored) == GS_OK;
        }
    }
    is_sure &= found.count == wanted.count;
    gs_digest_map_free(&found);
    gs_digest_map_free(&wanted);
    gs_prints_free(&skipped);
    gs_type_free(&type);
    return is_sure;
}

static void note_skipped(const char *name, const gs_table *rows, const gs_host *host)
{
    static const char cause[] = "an export left out a row whose key was not found";
    gs_pending_lock();
    const void *job = gs_job_identity();
    for (gs_pending *p = gs_pending_first(); p; p = p->next) {
        if (!has_name(p, name))
            continue;
        if (!rows || !withdraw_keys(p, rows, (gs_key){(const char *const *)p->keys.items, p->keys.count}, job, host))
            withdraw_from(p, EVERY_BATCH, job, cause, host);
        else /* For hotglue's targets the key moves here, and its column may then hold their ids. */
            withdraw_keys(p, rows, (gs_key){&(const char *){"externalId"}, 1}, job, host);
    }
    /* Rows that go out under a name of their own may come from any other, whose `id` need not be theirs. */
    if (!is_known(name))
        gs_fingerprints_withdraw(GS_WITHDRAW_UNEXPORTED, name, cause, host);
    gs_pending_unlock();
}

static void finish_share(void)
{
    gs_pending_lock();
    const void *job = gs_job_identity();
    for (gs_pending *p = gs_pending_first(); job && p; p = p->next)
        GS_EACH_BATCH (batch, p)
            if (batch->job == job && batch->thread == gs_thread_number())
                batch->thread = 0;
    gs_pending_unlock();
}

typedef enum occasion { END_OF_JOB, COMMIT, EXIT } occasion;

/* Another thread may still be on its way to an export, and so may code around a job. */
static bool is_due(const gs_pending_batch *batch, occasion now, const void *job)
{
    bool is_own = batch->thread == 0 || batch->thread == gs_thread_number();
    if (batch->job)
        return now == END_OF_JOB && batch->job == job && (is_own || batch->is_exported);
    return batch->is_exported || now == EXIT || (now == COMMIT && is_own);
}

/* What a commit has to merge into one file. It is copied, since the lock is not held while files are waited for. */
typedef struct addition {
    gs_pending place; /* Only its names, key and format. */
    gs_table rows;
    gs_unmatched unmatched;
    char *marker;
} addition;

static gs_unmatched unmatched_by_both(gs_unmatched a, gs_unmatched b)
{
    return !gs_stamp_is_current(a.stamp, b.stamp) ? (gs_unmatched){0} : a.group_count < b.group_count ? a : b;
}

static gs_status take_due(gs_buffer *additions, gs_pending *p, occasion now, const gs_host *host, gs_error *error)
{
    const void *job = gs_job_identity();
    bool has_taken = false;
    gs_unmatched unmatched = {0};
    GS_EACH_BATCH (batch, p) {
        if (!batch->writer && is_due(batch, now, job)) {
            batch->writer = job;
            unmatched = has_taken ? unmatched_by_both(unmatched, batch->unmatched) : batch->unmatched;
            has_taken = true;
        }
    }
    if (!has_taken)
        return GS_OK;
    addition *a = gs_buffer_append_zeros(additions, sizeof *a);
    if (!a)
        return gs_fail_memory(error);
    a->place = (gs_pending){.use_csv = p->use_csv, .dialect = p->dialect, .history.lacks_keys = p->history.lacks_keys};
    a->unmatched = unmatched;
    GS_TRY(gs_string_copy(&a->place.folder, p->folder, error));
    GS_TRY(gs_string_copy(&a->place.name, p->name, error));
    GS_TRY(gs_string_copy(&a->marker, now == EXIT ? gs_pending_marker(p).text : NULL, error));
    for (size_t i = 0; i < p->keys.count; i++)
        GS_TRY(gs_strings_add(&a->place.keys, gs_text_of(p->keys.items[i]), error));
    return gs_pending_collect(&a->rows, p, job, host, error);
}

static gs_status write_addition(const addition *a, const gs_host *host, gs_error *error)
{
    gs_snapshot_options options = gs_pending_options(&a->place, &a->rows, host);
    if (a->rows.row_count > 0)
        GS_TRY(gs_merge_file(a->place.folder, a->place.name, &a->rows, a->unmatched, &options, error));
    return a->marker ? gs_publish_remove(a->marker, error) : GS_OK;
}

/* Merges the batches that are due into their files, in this thread's job. They stay pending until that ends. */
static gs_status write_due(occasion now, const gs_host *host, gs_error *error)
{
    gs_buffer additions = {0};
    gs_status status = GS_OK;
    gs_pending_lock();
    for (gs_pending *p = gs_pending_first(); p && status == GS_OK; p = p->next)
        if (gs_pending_has_batches(p))
            status = take_due(&additions, p, now, host, error);
    gs_pending_unlock();
    for (size_t i = 0; i < additions.size / sizeof(addition); i++) {
        addition *a = (addition *)(void *)additions.data + i;
        if (status == GS_OK)
            status = write_addition(a, host, error);
        gs_table_free(&a->rows);
        gs_strings_free(&a->place.keys);
        free(a->place.folder);
        free(a->place.name);
        free(a->marker);
    }
    gs_buffer_free(&additions);
    return status;
}

static gs_status write_with_job(const gs_host *host, gs_error *error)
{
    return write_due(END_OF_JOB, host, error);
}

/* An earlier batch that stays behind must not put its older fingerprints over these later. One in a job may, since its
 * export comes later too. */
static void outdate_earlier(gs_pending *p, const gs_pending_batch *committed)
{
    gs_digest_map rows = {0};
    for (gs_pending_batch *batch = p->first; batch != committed; batch = batch->next) {
        if (batch->is_removed || batch->job)
            continue;
        if (rows.count == 0 && gs_prints_put_marks(&rows, &committed->prints, &(gs_error){0}) != GS_OK)
            gs_pending_remove(p, batch, false);
        for (int64_t row = 0; row < batch->prints.count; row++)
            if (gs_prints_find(&rows, &batch->prints, row) >= 0)
                gs_pending_remove_row(p, batch, row);
    }
    gs_digest_map_free(&rows);
}

typedef enum outcome { FAILED, COMMITTED, LEFT_TO_EXIT } outcome;

static void end_write(const void *writer, outcome result)
{
    gs_pending_lock();
    for (gs_pending *p = gs_pending_first(); p; p = p->next) {
        bool has_earlier = false;
        GS_EACH_BATCH (batch, p) {
            if (batch->writer != writer) {
                has_earlier = true;
            } else if (result == FAILED) {
                batch->writer = NULL;
            } else {
                if (has_earlier)
                    outdate_earlier(p, batch);
                gs_pending_remove(p, batch, result == COMMITTED);
            }
        }
    }
    gs_pending_forget_histories();
    gs_pending_unlock();
}

static void end_job(const void *job, bool is_committed)
{
    gs_pending_lock();
    end_write(job, is_committed ? COMMITTED : FAILED);
    for (gs_pending *p = gs_pending_first(); p; p = p->next) {
        GS_EACH_BATCH (batch, p) {
            if (batch->job == job && is_committed)
                batch->job = NULL;
            else if (batch->job == job)
                gs_pending_remove(p, batch, false);
            /* Rows from outside may have been among its exports, under any name. */
            else if (!is_committed && !batch->job && !batch->is_exported)
                withdraw(p, batch);
        }
    }
    gs_pending_unlock();
}

void gs_fingerprints_watch(void)
{
    static const gs_publish_hooks hooks = {write_with_job, end_job, finish_share, note_export, note_skipped};
    gs_publish_set_hooks(&hooks);
}

gs_status gs_fingerprints_commit(const gs_host *host, gs_error *error)
{
    gs_job *job;
    if (gs_job_identity())
        return GS_OK;
    GS_TRY(gs_job_begin_files(&job, error));
    const void *writer = gs_job_identity();
    gs_status status = write_due(COMMIT, host, error);
    if (status == GS_OK)
        status = gs_job_commit(job, host, error);
    end_write(writer, status == GS_OK ? COMMITTED : FAILED);
    gs_job_free(job);
    return status;
}

gs_status gs_fingerprints_commit_at_exit(const gs_host *host, gs_error *error)
{
    gs_job *job, *unfinished = gs_job_enter(NULL);
    gs_status status = gs_job_begin_files(&job, error);
    if (status == GS_OK) {
        status = write_due(EXIT, host, error);
        end_write(gs_job_identity(), status == GS_OK ? LEFT_TO_EXIT : FAILED);
        status = status == GS_OK ? gs_job_end_at_exit(job, error) : gs_job_end(job, status, host, error);
    }
    gs_job_enter(unfinished);
    return status;
}
