#include "state/changes/pending.h"

#include <pthread.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/host.h"
#include "base/memory.h"
#include "state/merge/merge.h"

#define MARKER_WORD ".pending-"
#define WITHDRAWN_PRINT GS_TEXT("FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF") /* Digits would be a number in a CSV file. */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lock_depth;
static gs_pending *entries;
static bool needs_sweep, forgets_histories;

/* A child that ends well must not make its parent's fingerprints final. */
static void forget_in_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    lock_depth = 0;
    entries = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

gs_short_path gs_pending_marker(const gs_pending *p)
{
    return gs_path_format("%s/.%s" MARKER_WORD "%s", p->folder, p->name, gs_owner_id(p->owner));
}

static void forget_marks(gs_pending *p)
{
    gs_digest_map_free(&p->marks);
    p->last_put = NULL;
}

static void sweep_batches(gs_pending *p)
{
    p->last = NULL;
    for (gs_pending_batch **place = &p->first, *batch; (batch = *place);) {
        if (batch->is_removed) {
            *place = batch->next;
            forget_marks(p);
            gs_table_free(&batch->rows);
            gs_prints_free(&batch->prints);
            free(batch);
        } else {
            p->last = batch;
            place = &batch->next;
        }
    }
    if (p->first || !p->owner)
        return;
    if (p->was_committed)
        unlink(gs_pending_marker(p).text);
    gs_owner_release(p->owner);
    p->owner = NULL;
}

static void free_entry(gs_pending *p)
{
    gs_history_free(&p->history);
    gs_strings_free(&p->keys);
    free(p->folder);
    free(p->name);
    free(p);
}

static void sweep(void)
{
    for (gs_pending **place = &entries, *p; (p = *place);) {
        sweep_batches(p);
        if (p->first || !forgets_histories) {
            place = &p->next;
        } else {
            *place = p->next;
            free_entry(p);
        }
    }
    needs_sweep = forgets_histories = false;
}

void gs_pending_lock(void)
{
    if (lock_depth++ == 0)
        pthread_mutex_lock(&mutex);
}

void gs_pending_unlock(void)
{
    if (lock_depth == 1 && needs_sweep)
        sweep();
    if (--lock_depth == 0)
        pthread_mutex_unlock(&mutex);
}

void gs_pending_forget_histories(void)
{
    needs_sweep = forgets_histories = true;
}

gs_pending *gs_pending_first(void)
{
    return entries;
}

void gs_pending_remove(gs_pending *p, gs_pending_batch *batch, bool is_committed)
{
    batch->is_removed = needs_sweep = true;
    p->was_committed = is_committed;
    p->last_put = NULL;
}

void gs_pending_remove_row(gs_pending *p, gs_pending_batch *batch, int64_t row)
{
    batch->prints.marks[row] = GS_NO_MARK;
    p->last_put = NULL;
}

bool gs_pending_withdraw_row(gs_pending *p, gs_pending_batch *batch, int64_t row)
{
    gs_mark *mark = &batch->prints.marks[row], withdrawn = gs_mark_of(WITHDRAWN_PRINT);
    if (*mark == GS_NO_MARK || *mark == withdrawn)
        return false;
    *mark = *mark & GS_MARK_FIRST ? GS_NO_MARK : withdrawn;
    batch->has_withdrawn_rows |= *mark == withdrawn;
    p->last_put = NULL;
    return true;
}

bool gs_pending_has_batches(gs_pending *p)
{
    bool is_marked = p->owner && access(gs_pending_marker(p).text, F_OK) == 0;
    GS_EACH_BATCH (batch, p) {
        if (is_marked)
            return true;
        gs_pending_remove(p, batch, false);
    }
    return false;
}

static int compare_with(const gs_pending *p, const char *real_folder, const char *name)
{
    int order = strcmp(p->folder, real_folder);
    return order ? order : gs_path_compare_names(gs_text_of(p->name), gs_text_of(name));
}

/* Where the entry is, or belongs. */
static gs_pending **find_place(const char *real_folder, const char *name)
{
    gs_pending **place = &entries;
    while (*place && compare_with(*place, real_folder, name) < 0)
        place = &(*place)->next;
    return place;
}

/* Allocates nothing: a lack of memory must not pass for a lack of pending rows. */
gs_pending *gs_pending_find(const char *folder, const char *name)
{
    char real[PATH_MAX];
    if (!entries || !realpath(*folder ? folder : ".", real))
        return NULL;
    gs_pending *p = *find_place(real, name);
    return p && compare_with(p, real, name) == 0 && gs_pending_has_batches(p) ? p : NULL;
}

static gs_status report_lost(const gs_pending *p, const gs_host *host, gs_error *error)
{
    gs_strings paths = {0};
    gs_short_path prefix = gs_path_format(".%s" MARKER_WORD, p->name);
    gs_status status = gs_publish_list(&paths, p->folder, host, error);
    bool were_lost = false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = gs_path_name(paths.items[i]);
        if (gs_text_starts_with(gs_text_of(name), gs_text_of(prefix.text)) &&
            !gs_owner_lives(p->folder, name + strlen(prefix.text)))
            were_lost |= unlink(paths.items[i]) == 0;
    }
    if (were_lost)
        gs_host_warn(host, "%s/%s.snapshot: an earlier run did not finish, so the rows that it took are sent again",
                     p->folder, p->name);
    gs_strings_free(&paths);
    return status;
}

static gs_status insert_entry(gs_pending **place, const char *real_folder, const char *name, gs_error *error)
{
    gs_pending *p;
    GS_TRY(gs_allocate(p, 1, error));
    if (gs_string_copy(&p->folder, real_folder, error) != GS_OK || gs_string_copy(&p->name, name, error) != GS_OK) {
        free_entry(p);
        return GS_ERROR_MEMORY;
    }
    gs_path_to_file_name(p->name);
    p->next = *place;
    *place = p;
    return GS_OK;
}

static gs_status set_keys(gs_pending *p, const gs_snapshot_options *options, gs_error *error)
{
    bool is_same = p->keys.count == options->key_count;
    for (size_t i = 0; i < p->keys.count && is_same; i++)
        is_same = strcmp(p->keys.items[i], options->keys[i]) == 0;
    if (is_same)
        return GS_OK;
    if (gs_pending_has_batches(p))
        gs_host_warn(options->host, "%s: the key has changed, so the rows taken under the last one will be sent again",
                     p->name);
    GS_EACH_BATCH (batch, p)
        gs_pending_remove(p, batch, false);
    gs_history_free(&p->history);
    gs_strings_free(&p->keys);
    return gs_strings_add_all(&p->keys, options->keys, options->key_count, error);
}

gs_status gs_pending_open(gs_pending **pending, const char *folder, const char *name,
                          const gs_snapshot_options *options, gs_error *error)
{
    char real[PATH_MAX];
    folder = *folder ? folder : ".";
    GS_TRY(gs_path_make_folders(gs_path_format("%s/.", folder).text, error));
    if (!realpath(folder, real))
        return gs_fail_errno(error, "cannot use the folder %s", folder);
    gs_pending **place = find_place(real, name);
    if (!*place || compare_with(*place, real, name) != 0)
        GS_TRY(insert_entry(place, real, name, error));
    gs_pending *p = *pending = *place;
    p->use_csv = options->use_csv;
    p->dialect = options->dialect;
    if (!gs_pending_has_batches(p))
        GS_TRY(report_lost(p, options->host, error));
    return set_keys(p, options, error);
}

static gs_status create_marker(gs_pending *p, gs_error *error)
{
    gs_owner_release(p->owner);
    p->owner = NULL;
    needs_sweep = true; /* Lets go of the owner if no batch follows. */
    p->was_committed = true;
    GS_TRY(gs_owner_take(&p->owner, gs_path_format("%s/%s", p->folder, p->name).text, error));
    return gs_file_create(gs_pending_marker(p).text, GS_TEXT(""), error);
}

gs_status gs_pending_add(gs_pending *p, gs_table *rows, gs_prints *prints, int64_t passed_count, gs_error *error)
{
    gs_pending_batch *batch;
    if (!gs_pending_has_batches(p))
        GS_TRY(create_marker(p, error));
    GS_TRY(gs_allocate(batch, 1, error));
    *batch = (gs_pending_batch){.rows = *rows,
                                .prints = *prints,
                                .job = gs_job_identity(),
                                .thread = gs_thread_number(),
                                .unsent_count = passed_count};
    *rows = (gs_table){0};
    *prints = (gs_prints){0};
    *(p->last ? &p->last->next : &p->first) = batch;
    p->last = batch;
    return GS_OK;
}

gs_status gs_pending_marks(const gs_digest_map **marks, gs_pending *p, gs_error *error)
{
    if (!p->last_put)
        forget_marks(p);
    for (gs_pending_batch *batch = p->last_put ? p->last_put->next : p->first; batch; batch = batch->next) {
        if (!batch->is_removed)
            GS_TRY(gs_prints_put_marks(&p->marks, &batch->prints, error));
        p->last_put = batch;
    }
    *marks = &p->marks;
    return GS_OK;
}

gs_snapshot_options gs_pending_options(const gs_pending *p, const gs_table *rows, const gs_host *host)
{
    static const char *const by_print[] = {GS_HASH_COLUMN};
    /* One of hotglue's fingerprints may stand for several rows. */
    bool is_by_print = p->keys.count == 0 && gs_type_find(&rows->type, GS_OWN_HASH_COLUMN) == SIZE_MAX;
    size_t key_count = p->history.lacks_keys ? 0 : p->keys.count;
    return (gs_snapshot_options){.host = host,
                                 .dialect = p->dialect,
                                 .keys = is_by_print ? by_print : (const char *const *)p->keys.items,
                                 .key_count = is_by_print ? 1 : key_count,
                                 .use_csv = p->use_csv};
}

static gs_status keep_live_rows(void *batch, gs_slice *slice, gs_error *error)
{
    const gs_mark *marks = ((const gs_pending_batch *)batch)->prints.marks + slice->first_row;
    for (int64_t row = 0; row < slice->count; row++)
        if (marks[row] != GS_NO_MARK)
            gs_slice_keep(slice, row);
    return gs_slice_filter(slice, error);
}

/* The same, but those that were withdrawn get the fingerprint that says so. */
static gs_status rebuild_live_rows(void *batch, gs_slice *slice, gs_error *error)
{
    const gs_mark *marks = ((const gs_pending_batch *)batch)->prints.marks + slice->first_row;
    gs_mark withdrawn = gs_mark_of(WITHDRAWN_PRINT);
    size_t hash = gs_type_find(slice->type, GS_HASH_COLUMN);
    if (!slice->other.type)
        GS_TRY(gs_builder_init(&slice->other, slice->type, error));
    for (int64_t row = 0; row < slice->count; row++) {
        if (marks[row] == GS_NO_MARK)
            continue;
        for (size_t i = 0; i < slice->type->child_count; i++) {
            if (i >= hash && marks[row] == withdrawn)
                gs_builder_append_text(&slice->other.children[i], WITHDRAWN_PRINT);
            else
                gs_builder_append_cell(&slice->other.children[i], gs_slice_cell(slice, i, row));
        }
        gs_builder_end_nested(&slice->other, 1);
    }
    return gs_slice_become_other(slice, error);
}

/* Moves a run of batches of one type to the end of `rows`. */
static gs_status end_run(gs_table *rows, gs_table *run, const gs_pending *p, const gs_host *host, gs_error *error)
{
    gs_stored merged = {.is_loaded = true, .table = *rows};
    gs_status status = GS_OK;
    if (rows->row_count == 0) {
        merged.table = *run;
        *run = *rows;
    } else {
        status = gs_merge_into(&merged, run, p->name, &(gs_snapshot_options){.host = host}, error);
    }
    *rows = merged.table;
    merged.table = (gs_table){0};
    gs_stored_close(&merged);
    gs_table_free(run);
    *run = (gs_table){0};
    return status;
}

gs_status gs_pending_collect(gs_table *rows, const gs_pending *p, const void *writer, const gs_host *host,
                             gs_error *error)
{
    gs_table run = {0};
    gs_status status = GS_OK;
    GS_EACH_BATCH (batch, p) {
        if (status != GS_OK || (writer && batch->writer != writer))
            continue;
        if (run.type.child_count > 0 && !gs_type_equal(&run.type, &batch->rows.type))
            status = end_run(rows, &run, p, host, error);
        if (status == GS_OK && run.type.child_count == 0)
            status = gs_type_copy(&run.type, &batch->rows.type, NULL, error);
        gs_slice_step work = batch->has_withdrawn_rows ? rebuild_live_rows : keep_live_rows;
        gs_walk walk = {.host = host, .type = &run.type, .context = batch, .work = work, .into = &run};
        if (status == GS_OK)
            status = gs_walk_table(walk, &batch->rows, error);
    }
    if (status == GS_OK)
        return end_run(rows, &run, p, host, error);
    gs_table_free(&run);
    return status;
}
