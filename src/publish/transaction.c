#include "publish/transaction.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "publish/append.h"
#include "publish/stage.h"

struct gs_transaction {
    gs_unique_name id;
    gs_strings folders;
    gs_buffer stage_locks; /* A gs_lock for each folder. */
    gs_buffer turns;       /* Of gs_lock. */
};

/* Guards the open transactions. It is never held while the host is called. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static gs_transaction *of_process;
static _Thread_local gs_transaction *of_thread;

static gs_lock *locks_in(const gs_buffer *buffer)
{
    return (gs_lock *)(void *)buffer->data;
}

gs_unique_name gs_unique_name_new(void)
{
    static atomic_uint count;
    gs_unique_name name;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(name.text, sizeof name.text, "%llx%08x-%x-%x", (unsigned long long)now.tv_sec, (unsigned)now.tv_nsec,
             (unsigned)getpid(), atomic_fetch_add(&count, 1));
    return name;
}

static gs_transaction *enter(void)
{
    pthread_mutex_lock(&mutex);
    return of_thread ? of_thread : of_process;
}

static gs_status leave(gs_status status)
{
    pthread_mutex_unlock(&mutex);
    return status;
}

static void forget_in_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    of_process = of_thread = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

gs_status gs_transaction_begin(gs_scope scope, gs_error *error)
{
    gs_transaction *t;
    GS_TRY(gs_allocate(t, 1, error));
    t->id = gs_unique_name_new();
    enter();
    *(scope == GS_SCOPE_THREAD ? &of_thread : &of_process) = t;
    return leave(GS_OK);
}

bool gs_transaction_is_open(void)
{
    bool is_open = enter() != NULL;
    leave(GS_OK);
    return is_open;
}

gs_transaction *gs_transaction_close(gs_scope scope)
{
    enter();
    gs_transaction **open = scope == GS_SCOPE_THREAD ? &of_thread : &of_process, *t = *open;
    *open = NULL;
    leave(GS_OK);
    return t;
}

/* The index of the folder's stage, or the count of stages if it has none and `create` is false. */
static gs_status find_stage(size_t *index, gs_transaction *t, const char *folder, bool create, gs_error *error)
{
    char real[PATH_MAX];
    *index = t->folders.count;
    if (!realpath(folder, real))
        return !create && errno == ENOENT ? GS_OK : gs_fail_errno(error, "cannot use the folder %s", folder);
    for (*index = 0; *index < t->folders.count; ++*index)
        if (strcmp(t->folders.items[*index], real) == 0)
            return GS_OK;
    if (!create)
        return GS_OK;
    gs_lock lock;
    if (!gs_buffer_reserve(&t->stage_locks, sizeof lock))
        return gs_fail_memory(error);
    GS_TRY(gs_stage_create(&lock, real, t->id.text, error));
    gs_status status = gs_strings_add(&t->folders, gs_text_of(real), error);
    if (status == GS_OK)
        gs_buffer_append(&t->stage_locks, &lock, sizeof lock);
    else
        gs_lock_release(&lock);
    return status;
}

static gs_short_path staged_path(const gs_transaction *t, size_t stage, const char *part, const char *target)
{
    return gs_stage_path(t->folders.items[stage], t->id.text, part, gs_path_name(target));
}

static gs_status stage_replacement(gs_transaction *t, const char *from, const char *target, gs_error *error)
{
    /* The commit could not put a file there, and would learn that too late. */
    struct stat found;
    if (lstat(target, &found) == 0 && S_ISDIR(found.st_mode)) {
        errno = EISDIR;
        return gs_fail_errno(error, "cannot replace %s", target);
    }
    size_t stage;
    GS_TRY(find_stage(&stage, t, gs_path_parent(target).text, true, error));
    if (rename(from, staged_path(t, stage, GS_STAGE_NEW, target).text) != 0)
        return gs_fail_errno(error, "cannot replace %s", target);
    GS_TRY(gs_file_remove(staged_path(t, stage, GS_STAGE_ADD, target).text, error));
    return gs_file_remove(staged_path(t, stage, GS_STAGE_GONE, target).text, error);
}

gs_status gs_transaction_replace(const char *from, const char *target, gs_error *error)
{
    gs_transaction *t = enter();
    if (t)
        return leave(stage_replacement(t, from, target, error));
    leave(GS_OK);
    if (rename(from, target) != 0)
        return gs_fail_errno(error, "cannot replace %s", target);
    gs_file_sync_folder(target);
    return GS_OK;
}

static gs_status stage_removal(gs_transaction *t, const char *target, gs_error *error)
{
    size_t stage;
    bool exists;
    GS_TRY(find_stage(&stage, t, gs_path_parent(target).text, true, error));
    GS_TRY(gs_file_exists(&exists, target, error));
    if (exists)
        GS_TRY(gs_file_create(staged_path(t, stage, GS_STAGE_GONE, target).text, GS_TEXT(""), error));
    GS_TRY(gs_file_remove(staged_path(t, stage, GS_STAGE_ADD, target).text, error));
    return gs_file_remove(staged_path(t, stage, GS_STAGE_NEW, target).text, error);
}

gs_status gs_transaction_remove(const char *target, gs_error *error)
{
    gs_transaction *t = enter();
    return leave(t ? stage_removal(t, target, error) : gs_file_remove(target, error));
}

static gs_status redirect(char **staged, bool *is_synced_later, gs_transaction *t, const char *target, gs_error *error)
{
    size_t stage;
    bool is_replaced;
    GS_TRY(find_stage(&stage, t, gs_path_parent(target).text, true, error));
    GS_TRY(gs_file_exists(&is_replaced, staged_path(t, stage, GS_STAGE_NEW, target).text, error));
    *is_synced_later = !is_replaced;
    return gs_string_copy(staged, staged_path(t, stage, is_replaced ? GS_STAGE_NEW : GS_STAGE_ADD, target).text, error);
}

gs_status gs_transaction_redirect(char **staged, bool *is_synced_later, const char *target, gs_error *error)
{
    *staged = NULL;
    gs_transaction *t = enter();
    return leave(t ? redirect(staged, is_synced_later, t, target, error) : GS_OK);
}

static gs_status find(char **current, gs_transaction *t, const char *target, gs_error *error)
{
    static const char *const parts[] = {GS_STAGE_GONE, GS_STAGE_NEW, GS_STAGE_ADD};
    size_t stage = 0;
    if (t)
        GS_TRY(find_stage(&stage, t, gs_path_parent(target).text, false, error));
    for (size_t i = 0; t && stage < t->folders.count && i < GS_COUNT(parts); i++) {
        bool exists;
        gs_short_path staged = staged_path(t, stage, parts[i], target);
        GS_TRY(gs_file_exists(&exists, staged.text, error));
        if (exists)
            return gs_string_copy(current, i == 0 ? NULL : staged.text, error);
    }
    return gs_string_copy(current, target, error);
}

gs_status gs_transaction_find(char **current, const char *target, gs_error *error)
{
    return leave(find(current, enter(), target, error));
}

gs_status gs_transaction_new_files(char **staged, const char *folder, gs_error *error)
{
    size_t stage;
    *staged = NULL;
    gs_transaction *t = enter();
    gs_status status = t ? find_stage(&stage, t, folder, false, error) : GS_OK;
    if (t && status == GS_OK && stage < t->folders.count)
        status = gs_string_copy(staged, staged_path(t, stage, GS_STAGE_NEW, "").text, error);
    return leave(status);
}

static gs_status try_turn(bool *is_held, gs_transaction *t, const char *path, gs_error *error)
{
    gs_lock lock;
    for (size_t i = 0; i < t->turns.size / sizeof lock; i++)
        if ((*is_held = strcmp(locks_in(&t->turns)[i].path, path) == 0))
            return GS_OK;
    if (!gs_buffer_reserve(&t->turns, sizeof lock))
        return gs_fail_memory(error);
    GS_TRY(gs_lock_try(&lock, path, error));
    if ((*is_held = lock.path != NULL))
        gs_buffer_append(&t->turns, &lock, sizeof lock);
    return GS_OK;
}

static void move_last(gs_transaction *t, size_t stage)
{
    size_t last = t->folders.count - 1;
    char *folder = t->folders.items[stage];
    gs_lock *locks = locks_in(&t->stage_locks), lock = locks[stage];
    memmove(&t->folders.items[stage], &t->folders.items[stage + 1], (last - stage) * sizeof folder);
    memmove(&locks[stage], &locks[stage + 1], (last - stage) * sizeof lock);
    t->folders.items[last] = folder;
    locks[last] = lock;
}

void gs_transaction_forget_removed(gs_transaction *t)
{
    for (size_t stage = t->folders.count; stage-- > 0;) {
        if (access(locks_in(&t->stage_locks)[stage].path, F_OK) == 0 || errno != ENOENT)
            continue;
        move_last(t, stage);
        free(t->folders.items[--t->folders.count]);
        gs_lock_abandon(&locks_in(&t->stage_locks)[t->folders.count]);
        t->stage_locks.size -= sizeof(gs_lock);
    }
}

/* Sets `path` to the lock that the caller has yet to take, or that is in the way. Transactions first take turns for
 * the whole folder, since two that took single files in different orders would wait for each other. */
static gs_status try_turns(bool *is_ready, gs_short_path *path, gs_transaction *t, const char *target, gs_error *error)
{
    const char *name = gs_path_name(target);
    size_t stage;
    if (!t) {
        *path = gs_path_format("%.*s.%s.lock", (int)(name - target), target, name);
        *is_ready = true;
        return GS_OK;
    }
    GS_TRY(find_stage(&stage, t, gs_path_parent(target).text, true, error));
    const char *folder = t->folders.items[stage];
    /* Folders that hold state change last, so that no row counts as sent before its export is in place. */
    move_last(t, stage);
    *path = gs_path_format("%s/.gluestick-job.lock", folder);
    GS_TRY(try_turn(is_ready, t, path->text, error));
    if (*is_ready) {
        *path = gs_path_format("%s/.%s.lock", folder, name);
        GS_TRY(try_turn(is_ready, t, path->text, error));
    }
    if (*is_ready) /* For the transaction's own threads. */
        *path = gs_stage_path(folder, t->id.text, GS_STAGE_LOCKS, name);
    return GS_OK;
}

gs_status gs_transaction_lock(gs_lock *lock, const char *target, const gs_host *host, gs_error *error)
{
    gs_short_path path;
    *lock = (gs_lock){0};
    GS_TRY(gs_path_make_folders(target, error));
    for (unsigned tries = 0;;) {
        bool is_ready;
        GS_TRY(leave(try_turns(&is_ready, &path, enter(), target, error)));
        if (is_ready)
            break;
        GS_TRY(gs_lock_pause(&tries, path.text, host, error));
    }
    GS_TRY(gs_lock_take(lock, path.text, host, error));
    gs_status status = gs_stages_recover(gs_path_parent(target).text, host, error);
    if (status != GS_OK)
        gs_lock_release(lock);
    return status;
}

/* One file's held-back lines, on their way to it. */
typedef struct addition {
    gs_short_path target, lines, replacement;
    gs_append append;
} addition;

static gs_status list_additions(gs_buffer *additions, const gs_transaction *t, size_t stage, gs_error *error)
{
    gs_strings names = {0};
    gs_status status = gs_path_list(&names, staged_path(t, stage, GS_STAGE_ADD, "").text, error);
    for (size_t i = 0; i < names.count && status == GS_OK; i++) {
        const char *name = names.items[i];
        addition a = {
            .target = gs_path_format("%s/%s", t->folders.items[stage], name),
            .lines = staged_path(t, stage, GS_STAGE_ADD, name),
            .replacement = staged_path(t, stage, GS_STAGE_NEW, name),
        };
        gs_buffer_append(additions, &a, sizeof a);
        gs_short_path undo = staged_path(t, stage, GS_STAGE_GONE, gs_path_format(".%s" GS_UNDO_SUFFIX, name).text);
        status = *name == '.' && gs_path_has_extension(name, GS_UNDO_SUFFIX)
                     ? gs_fail(error, GS_ERROR_IO, "an export to %s is unfinished", t->folders.items[stage])
                     : gs_file_create(undo.text, GS_TEXT(""), error);
    }
    gs_strings_free(&names);
    return status == GS_OK ? gs_buffer_check(additions, error) : status;
}

static int compare_additions(const void *a, const void *b)
{
    return strcmp(((const addition *)a)->target.text, ((const addition *)b)->target.text);
}

static gs_status open_addition(addition *a, const gs_host *host, gs_error *error)
{
    int fd;
    gs_buffer opening = {0};
    GS_TRY(gs_file_open_to_read(&fd, a->lines.text, error));
    gs_status status = gs_file_read(&opening, fd, 64, a->lines.text, error);
    close(fd);
    if (status == GS_OK)
        status = gs_append_open_directly(&a->append, a->target.text, gs_buffer_text(&opening), host, error);
    gs_buffer_free(&opening);
    return status;
}

static gs_status write_addition(addition *a, gs_error *error)
{
    if (!a->append.created || a->append.old_size > 0)
        return gs_append_copy(&a->append, a->lines.text, error);
    GS_TRY(gs_file_sync_path(a->lines.text, a->target.text, error));
    if (rename(a->lines.text, a->replacement.text) != 0)
        return gs_fail_errno(error, "cannot write %s", a->target.text);
    gs_file_sync_folder(a->replacement.text);
    return GS_OK;
}

/* All that can run out of space comes before the commit point. Files are locked in one order, and before
 * gs_stages_prepare makes those who hold such a lock wait for us. */
static gs_status reach_commit_point(gs_buffer *additions, gs_transaction *t, const gs_host *host, gs_error *error)
{
    for (size_t stage = 0; stage < t->folders.count; stage++)
        GS_TRY(list_additions(additions, t, stage, error));
    addition *all = (addition *)(void *)additions->data;
    size_t count = additions->size / sizeof *all;
    if (count > 1)
        qsort(all, count, sizeof *all, compare_additions);
    for (size_t i = 0; i < count; i++)
        GS_TRY(open_addition(&all[i], host, error));
    GS_TRY(gs_stages_prepare(&t->folders, t->id.text, error));
    for (size_t i = 0; i < count; i++)
        GS_TRY(write_addition(&all[i], error));
    return t->folders.count > 0 ? gs_stage_mark_committed(t->folders.items[0], t->id.text, error) : GS_OK;
}

static gs_status settle_and_free(gs_transaction *t, gs_error *error)
{
    gs_status status = gs_stages_settle(&t->folders, t->id.text, locks_in(&t->stage_locks), NULL, error);
    for (size_t i = t->turns.size / sizeof(gs_lock); i > 0; i--)
        gs_lock_release(&locks_in(&t->turns)[i - 1]);
    gs_buffer_free(&t->turns);
    gs_buffer_free(&t->stage_locks);
    gs_strings_free(&t->folders);
    free(t);
    return status;
}

gs_status gs_transaction_commit(bool *is_committed, gs_transaction *t, const gs_host *host, gs_error *error)
{
    gs_buffer additions = {0};
    gs_status status = reach_commit_point(&additions, t, host, error);
    *is_committed = status == GS_OK;
    for (size_t i = 0; i < additions.size / sizeof(addition); i++) {
        gs_append *append = &((addition *)(void *)additions.data)[i].append;
        append->unfinished &= !*is_committed;
        gs_append_close(append);
    }
    gs_buffer_free(&additions);
    if (*is_committed)
        return gs_error_locate(error, settle_and_free(t, error), "committed, but left for the next call to finish");
    gs_transaction_abort(t);
    return status;
}

void gs_transaction_abort(gs_transaction *t)
{
    if (t)
        settle_and_free(t, &(gs_error){0});
}
