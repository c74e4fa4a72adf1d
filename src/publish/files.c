#include "publish/files.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/memory.h"
#include "publish/publish.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local gs_transaction *entered;

static void reset_in_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, reset_in_child);
}

void gs_transaction_enter(gs_transaction *transaction)
{
    entered = transaction;
}

gs_transaction *gs_transactions_lock(void)
{
    pthread_mutex_lock(&mutex);
    return entered && entered->state == GS_TRANSACTION_OPEN && entered->process == getpid() ? entered : NULL;
}

gs_status gs_transactions_unlock(gs_status status)
{
    pthread_mutex_unlock(&mutex);
    return status;
}

/* The index of the folder's stage, or SIZE_MAX. The transaction may be NULL. */
static size_t find_stage(const gs_transaction *t, const char *folder)
{
    char real[PATH_MAX];
    if (!t || t->folders.count == 0 || !realpath(folder, real))
        return SIZE_MAX;
    for (size_t stage = 0; stage < t->folders.count; stage++)
        if (strcmp(t->folders.items[stage], real) == 0)
            return stage;
    return SIZE_MAX;
}

gs_status gs_transaction_stage(size_t *index, gs_transaction *t, const char *folder, gs_error *error)
{
    char real[PATH_MAX];
    gs_lock lock;
    if ((*index = find_stage(t, folder)) != SIZE_MAX)
        return GS_OK;
    *index = t->folders.count;
    if (!realpath(folder, real))
        return gs_fail_errno(error, "cannot use the folder %s", folder);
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

void gs_transaction_move_last(gs_transaction *t, size_t stage)
{
    size_t last = t->folders.count - 1;
    char *folder = t->folders.items[stage];
    gs_lock *locks = gs_locks_in(&t->stage_locks), lock = locks[stage];
    memmove(&t->folders.items[stage], &t->folders.items[stage + 1], (last - stage) * sizeof folder);
    memmove(&locks[stage], &locks[stage + 1], (last - stage) * sizeof lock);
    t->folders.items[last] = folder;
    locks[last] = lock;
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
    GS_TRY(gs_transaction_stage(&stage, t, gs_path_parent(target).text, error));
    if (rename(from, staged_path(t, stage, GS_STAGE_NEW, target).text) != 0)
        return gs_fail_errno(error, "cannot replace %s", target);
    GS_TRY(gs_file_remove(staged_path(t, stage, GS_STAGE_ADD, target).text, error));
    return gs_file_remove(staged_path(t, stage, GS_STAGE_GONE, target).text, error);
}

gs_status gs_publish_replace(const char *from, const char *target, gs_error *error)
{
    /* A killed job that is settled later would put its older file over this one. */
    GS_TRY(gs_stages_recover(gs_path_parent(target).text, NULL, error));
    gs_transaction *t = gs_transactions_lock();
    if (t)
        return gs_transactions_unlock(stage_replacement(t, from, target, error));
    gs_transactions_unlock(GS_OK);
    if (rename(from, target) != 0)
        return gs_fail_errno(error, "cannot replace %s", target);
    gs_file_sync_folder(target);
    return GS_OK;
}

static gs_status stage_removal(gs_transaction *t, const char *target, gs_error *error)
{
    size_t stage;
    bool exists;
    GS_TRY(gs_transaction_stage(&stage, t, gs_path_parent(target).text, error));
    GS_TRY(gs_file_exists(&exists, target, error));
    if (exists)
        GS_TRY(gs_file_create(staged_path(t, stage, GS_STAGE_GONE, target).text, GS_TEXT(""), error));
    GS_TRY(gs_file_remove(staged_path(t, stage, GS_STAGE_ADD, target).text, error));
    return gs_file_remove(staged_path(t, stage, GS_STAGE_NEW, target).text, error);
}

gs_status gs_publish_remove(const char *target, gs_error *error)
{
    gs_transaction *t = gs_transactions_lock();
    return gs_transactions_unlock(t ? stage_removal(t, target, error) : gs_file_remove(target, error));
}

static gs_status redirect(char **staged, gs_short_path *lock, bool *is_synced_later, gs_transaction *t,
                          const char *target, gs_error *error)
{
    size_t stage;
    bool is_replaced;
    GS_TRY(gs_transaction_stage(&stage, t, gs_path_parent(target).text, error));
    GS_TRY(gs_file_exists(&is_replaced, staged_path(t, stage, GS_STAGE_NEW, target).text, error));
    *is_synced_later = !is_replaced;
    *lock = staged_path(t, stage, GS_STAGE_CLAIMS, gs_path_format(".%s.lock", gs_path_name(target)).text);
    return gs_string_copy(staged, staged_path(t, stage, is_replaced ? GS_STAGE_NEW : GS_STAGE_ADD, target).text, error);
}

gs_status gs_transaction_redirect(char **staged, gs_short_path *lock, bool *is_synced_later, const char *target,
                                  gs_error *error)
{
    *staged = NULL;
    gs_transaction *t = gs_transactions_lock();
    return gs_transactions_unlock(t ? redirect(staged, lock, is_synced_later, t, target, error) : GS_OK);
}

/* `stage` is SIZE_MAX if the file's folder has none. */
static gs_status resolve(char **current, const gs_transaction *t, size_t stage, const char *path, gs_error *error)
{
    static const char *const parts[] = {GS_STAGE_GONE, GS_STAGE_NEW, GS_STAGE_ADD};
    for (size_t i = 0; stage != SIZE_MAX && i < GS_COUNT(parts); i++) {
        bool exists;
        gs_short_path staged = staged_path(t, stage, parts[i], path);
        GS_TRY(gs_file_exists(&exists, staged.text, error));
        if (exists)
            return gs_string_copy(current, i == 0 ? NULL : staged.text, error);
    }
    return gs_string_copy(current, path, error);
}

gs_status gs_publish_resolve(char **current, const char *path, const gs_host *host, gs_error *error)
{
    gs_short_path folder = gs_path_parent(path);
    GS_TRY(gs_stages_recover(folder.text, host, error));
    const gs_transaction *t = gs_transactions_lock();
    return gs_transactions_unlock(resolve(current, t, find_stage(t, folder.text), path, error));
}

static gs_status add_resolved(gs_strings *paths, const gs_transaction *t, size_t stage, const char *folder,
                              const char *name, gs_error *error)
{
    char *path, *current = NULL;
    GS_TRY(gs_path_join(&path, folder, name, error));
    gs_status status = resolve(&current, t, stage, path, error);
    if (status == GS_OK && current)
        status = gs_strings_add(paths, gs_text_of(current), error);
    free(path);
    free(current);
    return status;
}

static gs_status list(gs_strings *paths, const gs_transaction *t, const char *folder, gs_error *error)
{
    gs_strings names = {0};
    gs_names distinct = {0};
    size_t stage = find_stage(t, folder);
    gs_status status = gs_path_list(&names, folder, error);
    if (status == GS_OK && stage != SIZE_MAX)
        status = gs_path_list(&names, staged_path(t, stage, GS_STAGE_NEW, "").text, error);
    if (status == GS_OK)
        status = gs_names_add_all(&distinct, (const char *const *)names.items, names.count, error);
    for (size_t i = 0; i < distinct.count && status == GS_OK; i++)
        status = add_resolved(paths, t, stage, folder, distinct.items[i].data, error);
    gs_names_free(&distinct);
    gs_strings_free(&names);
    return status;
}

gs_status gs_publish_list(gs_strings *paths, const char *folder, const gs_host *host, gs_error *error)
{
    GS_TRY(gs_stages_recover(folder, host, error));
    return gs_transactions_unlock(list(paths, gs_transactions_lock(), folder, error));
}

bool gs_publish_holds_back(const char *folder)
{
    bool has_stage = find_stage(gs_transactions_lock(), folder) != SIZE_MAX;
    gs_transactions_unlock(GS_OK);
    return has_stage;
}
