#include "state/changes/pending.h"

#include <pthread.h>
#include <unistd.h>

#include "base/host.h"
#include "base/memory.h"
#include "base/path.h"
#include "publish/transaction.h"
#include "state/snapshot/merge.h"

#define MARKER_WORD "pending-"

typedef struct state {
    gs_table rows;
    bool is_whole; /* The rows replace the file's. */
    bool use_csv;
    gs_habits habits;
} state;

typedef struct entry {
    struct entry *next;
    char *stem; /* The real path of the snapshot, up to the dot after its name. */
    gs_strings keys;
    gs_lock marker;
    state now, saved;
    bool is_saved;
} entry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lock_depth;
static entry *entries;

void gs_pending_lock(void)
{
    if (lock_depth++ == 0)
        pthread_mutex_lock(&mutex);
}

void gs_pending_unlock(void)
{
    if (--lock_depth == 0)
        pthread_mutex_unlock(&mutex);
}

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

/* Leaves the marker for the next run, unless it was released. */
static void remove_entry(entry **place)
{
    entry *e = *place;
    *place = e->next;
    gs_lock_abandon(&e->marker);
    gs_table_free(&e->now.rows);
    gs_table_free(&e->saved.rows);
    gs_strings_free(&e->keys);
    free(e->stem);
    free(e);
}

/* Whoever empties or removes the folder means to forget its fingerprints. */
static bool drop_if_orphan(entry **place)
{
    bool is_orphan = access((*place)->marker.path, F_OK) != 0;
    if (is_orphan)
        remove_entry(place);
    return is_orphan;
}

static void drop_orphans(void)
{
    for (entry **place = &entries; *place;)
        if (!drop_if_orphan(place))
            place = &(*place)->next;
}

static gs_status find_stem(char **stem, const char *folder, const char *name, gs_error *error)
{
    char real[PATH_MAX];
    if (!realpath(*folder ? folder : ".", real))
        return gs_fail_errno(error, "cannot use the folder %s", folder);
    return gs_path_inside(stem, real, name, ".", error);
}

static bool has_stem(const entry *e, const char *real_folder, const char *name)
{
    gs_text file = gs_text_of(gs_path_name(e->stem));
    file.size--; /* The stem's dot. */
    return gs_path_compare_names(file, gs_text_of(name)) == 0 && strcmp(gs_path_parent(e->stem).text, real_folder) == 0;
}

/* Allocates nothing: a lack of memory must not pass for a lack of pending rows. */
static entry *find_entry(const char *folder, const char *name)
{
    char real[PATH_MAX];
    if (!entries || !realpath(*folder ? folder : ".", real))
        return NULL;
    entry **place = &entries;
    while (*place && !has_stem(*place, real, name))
        place = &(*place)->next;
    return *place && !drop_if_orphan(place) ? *place : NULL;
}

bool gs_pending_exists(const char *folder, const char *name)
{
    return find_entry(folder, name) != NULL;
}

static gs_snapshot_options options_of(const entry *e, const gs_host *host)
{
    return (gs_snapshot_options){.host = host,
                                 .habits = e->now.habits,
                                 .keys = (const char *const *)e->keys.items,
                                 .key_count = e->keys.count,
                                 .use_csv = e->now.use_csv,
                                 .overwrite = e->now.is_whole};
}

static gs_status open_empty(gs_stored *stored, const gs_snapshot_options *options, gs_error *error)
{
    *stored = (gs_stored){0};
    return gs_stored_open(stored, NULL, options, error);
}

static gs_status load_with(const entry *e, gs_stored *stored, const char *folder, const char *name,
                           const gs_snapshot_options *options, gs_error *error)
{
    gs_snapshot_options merging = options_of(e, options->host);
    GS_TRY(e->now.is_whole ? open_empty(stored, options, error)
                           : gs_stored_load(stored, folder, name, &e->now.rows, options, error));
    if (!stored->path)
        GS_TRY(gs_stored_target(&stored->path, folder, name, e->now.use_csv, error));
    stored->is_loaded = true;
    return gs_merge_into(stored, &e->now.rows, stored->path, &merging, error);
}

gs_status gs_pending_load(gs_stored *stored, const char *folder, const char *name, const gs_table *batch,
                          const gs_snapshot_options *options, gs_error *error)
{
    gs_pending_lock();
    const entry *e = find_entry(folder, name);
    gs_status status = e ? load_with(e, stored, folder, name, options, error) : GS_OK;
    gs_pending_unlock();
    return e ? status : gs_stored_load(stored, folder, name, batch, options, error);
}

static gs_status new_entry(entry *e, const char *folder, const char *name, const gs_snapshot_options *options,
                           gs_error *error)
{
    GS_TRY(gs_path_make_folders(gs_path_format("%s/.", *folder ? folder : ".").text, error));
    GS_TRY(find_stem(&e->stem, folder, name, error));
    GS_TRY(gs_type_nest(&e->now.rows.type, GS_KIND_STRUCT, 0, error));
    gs_short_path marker = gs_path_format("%s/.%s" MARKER_WORD "%s", gs_path_parent(e->stem).text,
                                          gs_path_name(e->stem), gs_unique_name_new().text);
    return gs_lock_take(&e->marker, marker.text, options->host, error);
}

static gs_status add_rows(entry *e, const gs_table *rows, const gs_snapshot_options *options, gs_error *error)
{
    gs_stored merged = {.is_loaded = true};
    gs_strings keys = {0};
    gs_snapshot_options merging = {.host = options->host, .keys = options->keys, .key_count = options->key_count};
    gs_status status = gs_table_filter(&merged.table, &e->now.rows, &e->now.rows.type, NULL, options->host, error);
    if (status == GS_OK)
        status = gs_merge_into(&merged, rows, gs_path_format("%ssnapshot", e->stem).text, &merging, error);
    for (size_t i = 0; i < options->key_count && status == GS_OK; i++)
        status = gs_strings_add(&keys, gs_text_of(options->keys[i]), error);
    if (status == GS_OK) {
        gs_table_free(&e->now.rows);
        gs_strings_free(&e->keys);
        e->now = (state){merged.table, e->now.is_whole, options->use_csv, options->habits};
        e->keys = keys;
        merged.table = (gs_table){0};
    } else {
        gs_strings_free(&keys);
    }
    gs_stored_close(&merged);
    return status;
}

gs_status gs_pending_add(const char *folder, const char *name, const gs_table *rows, const gs_snapshot_options *options,
                         gs_error *error)
{
    entry *e = find_entry(folder, name);
    if (e)
        return add_rows(e, rows, options, error);
    GS_TRY(gs_allocate(e, 1, error));
    gs_status status = new_entry(e, folder, name, options, error);
    if (status == GS_OK)
        status = add_rows(e, rows, options, error);
    e->next = entries;
    entries = e;
    if (status != GS_OK) {
        gs_lock_release(&e->marker);
        remove_entry(&entries);
    }
    return status;
}

/* The caller's frame may change, or its library be gone, before the rows are written. */
static gs_status copy_cells(void *context, gs_slice *slice, gs_error *error)
{
    struct ArrowArray batch;
    gs_status status = gs_batch_init(&batch, slice->count, slice->type->child_count, error);
    for (size_t column = 0; column < slice->type->child_count && status == GS_OK; column++) {
        for (int64_t row = 0; row < slice->count; row++)
            gs_builder_append_cell(&slice->builders[column], gs_slice_cell(slice, column, row));
        status = gs_builder_finish(batch.children[column], &slice->builders[column], error);
    }
    if (status == GS_OK)
        return gs_table_add(context, &batch, error);
    gs_array_release(&batch);
    return status;
}

gs_status gs_pending_replace(const char *folder, const char *name, const gs_table *rows,
                             const gs_snapshot_options *options, gs_error *error)
{
    entry *e = find_entry(folder, name);
    if (!e)
        return gs_fail(error, GS_ERROR_NOT_FOUND, "%s was emptied while a snapshot was written to it", folder);
    gs_table copy = {0};
    gs_status status = gs_type_copy_plain(&copy.type, &rows->type, NULL, error);
    if (status == GS_OK)
        status = gs_walk_table(
            (gs_walk){.host = options->host, .type = &copy.type, .context = &copy, .consume = copy_cells}, rows, error);
    gs_table_free(status == GS_OK ? &e->now.rows : &copy);
    if (status == GS_OK)
        e->now = (state){copy, true, options->use_csv, options->habits};
    return status;
}

gs_status gs_pending_report_lost(const char *folder, const char *name, const gs_host *host, gs_error *error)
{
    char *stem;
    gs_strings names = {0};
    GS_TRY(gs_path_inside(&stem, folder, name, ".", error));
    gs_short_path parent = gs_path_parent(stem), prefix = gs_path_format(".%s" MARKER_WORD, gs_path_name(stem));
    gs_status status = gs_path_list(&names, parent.text, error);
    bool were_lost = false;
    for (size_t i = 0; i < names.count; i++) {
        gs_lock marker = {0};
        if (gs_text_starts_with(gs_text_of(names.items[i]), gs_text_of(prefix.text)))
            gs_lock_try(&marker, gs_path_format("%s/%s", parent.text, names.items[i]).text, &(gs_error){0});
        were_lost |= marker.path != NULL;
        gs_lock_release(&marker);
    }
    if (were_lost)
        gs_host_warn(host, "%ssnapshot: an earlier run did not finish, so the rows that it took are sent again", stem);
    gs_strings_free(&names);
    free(stem);
    return status;
}

gs_status gs_pending_write(const gs_host *host, gs_error *error)
{
    drop_orphans();
    for (const entry *e = entries; e; e = e->next) {
        gs_snapshot_options options = options_of(e, host);
        const char *file = gs_path_name(e->stem);
        gs_short_path name = gs_path_format("%.*s", (int)strlen(file) - 1, file);
        GS_TRY(gs_merge_file(NULL, gs_path_parent(e->stem).text, name.text, &e->now.rows, &options, error));
        /* With the rows, so that a kill in between brings no false warning. */
        GS_TRY(gs_transaction_remove(e->marker.path, error));
    }
    return GS_OK;
}

void gs_pending_finish(void)
{
    while (entries)
        remove_entry(&entries);
}

gs_status gs_pending_save(gs_error *error)
{
    for (entry *e = entries; e; e = e->next) {
        gs_table_free(&e->saved.rows);
        e->saved = e->now;
        e->saved.rows = (gs_table){0};
        GS_TRY(gs_table_filter(&e->saved.rows, &e->now.rows, &e->now.rows.type, NULL, NULL, error));
        e->is_saved = true;
    }
    return GS_OK;
}

void gs_pending_restore(void)
{
    for (entry **place = &entries, *e; (e = *place);) {
        if (!e->is_saved) {
            remove_entry(place);
            continue;
        }
        gs_table_free(&e->now.rows);
        e->now = e->saved;
        e->saved = (state){0};
        e->is_saved = false;
        place = &e->next;
    }
}
