#include "publish/owner.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/memory.h"
#include "publish/lock.h"

#define PREFIX ".gluestick-"
#define LOCK_SUFFIX ".owner"
#define FILE_SUFFIX ".draft"

struct gs_owner {
    struct gs_owner *next;
    gs_unique_name id;
    gs_lock lock;
    size_t user_count;
    atomic_uint file_count;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static gs_owner *owners;

static void forget_in_child(void)
{
    mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    owners = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static gs_short_path lock_path(const char *folder, const char *id)
{
    return gs_path_format("%s/" PREFIX "%s" LOCK_SUFFIX, folder, id);
}

static void remove_if_abandoned(const char *folder, gs_text lock_name, size_t stem_size, const gs_strings *names)
{
    gs_lock lock;
    gs_lock_try(&lock, gs_path_format("%s/%s", folder, lock_name.data).text, &(gs_error){0});
    for (size_t i = 0; lock.path && i < names->count; i++)
        if (strncmp(names->items[i], lock_name.data, stem_size) == 0 && strcmp(names->items[i], lock_name.data) != 0)
            unlink(gs_path_format("%s/%s", folder, names->items[i]).text);
    gs_lock_release(&lock);
}

/* What cannot be removed, such as another user's, is in nobody's way. */
static void remove_abandoned(const char *folder)
{
    gs_strings names = {0};
    gs_path_list(&names, folder, &(gs_error){0});
    for (size_t i = 0; i < names.count; i++) {
        gs_text name = gs_text_of(names.items[i]);
        bool has_prefix = gs_text_starts_with(name, GS_TEXT(PREFIX));
        if (has_prefix && gs_text_ends_with(name, GS_TEXT(LOCK_SUFFIX)))
            remove_if_abandoned(folder, name, name.size - strlen(LOCK_SUFFIX) + 1, &names);
        /* Version 0.1 locked the draft itself. */
        else if (!has_prefix && *name.data == '.' && gs_text_ends_with(name, GS_TEXT(".0" FILE_SUFFIX)))
            remove_if_abandoned(folder, name, name.size, &names);
    }
    gs_strings_free(&names);
}

static gs_status take(gs_owner **taken, const char *folder, gs_error *error)
{
    gs_owner *owner = owners;
    /* One whose lock is gone has had its folder emptied. */
    while (owner && (strcmp(gs_path_parent(owner->lock.path).text, folder) != 0 || access(owner->lock.path, F_OK) != 0))
        owner = owner->next;
    if (!owner) {
        remove_abandoned(folder);
        GS_TRY(gs_allocate(owner, 1, error));
        owner->id = gs_unique_name_new();
        gs_status status = gs_lock_take(&owner->lock, lock_path(folder, owner->id.text).text, NULL, error);
        if (status != GS_OK) {
            free(owner);
            return status;
        }
        owner->next = owners;
        owners = owner;
    }
    owner->user_count++;
    *taken = owner;
    return GS_OK;
}

gs_status gs_owner_take(gs_owner **owner, const char *neighbour, gs_error *error)
{
    char folder[PATH_MAX];
    GS_TRY(gs_path_make_folders(neighbour, error));
    if (!realpath(gs_path_parent(neighbour).text, folder))
        return gs_fail_errno(error, "cannot write %s", neighbour);
    pthread_mutex_lock(&mutex);
    gs_status status = take(owner, folder, error);
    pthread_mutex_unlock(&mutex);
    return gs_error_locate(error, status, "cannot write %s", neighbour);
}

void gs_owner_release(gs_owner *owner)
{
    pthread_mutex_lock(&mutex);
    gs_owner **place = &owners;
    while (*place && *place != owner)
        place = &(*place)->next;
    if (owner && *place && --owner->user_count == 0) {
        *place = owner->next;
        gs_lock_release(&owner->lock);
        free(owner);
    }
    pthread_mutex_unlock(&mutex);
}

const char *gs_owner_id(const gs_owner *owner)
{
    return owner->id.text;
}

gs_short_path gs_owner_new_path(gs_owner *owner)
{
    int stem_size = (int)(strlen(owner->lock.path) - strlen(LOCK_SUFFIX));
    return gs_path_format("%.*s.%u" FILE_SUFFIX, stem_size, owner->lock.path, atomic_fetch_add(&owner->file_count, 1));
}

bool gs_owner_lives(const char *folder, const char *id)
{
    gs_lock lock;
    gs_short_path path = lock_path(folder, id);
    if (access(path.text, F_OK) != 0)
        return false;
    gs_lock_try(&lock, path.text, &(gs_error){0});
    bool lives = !lock.path;
    gs_lock_abandon(&lock); /* It leads the next owner to the files. */
    return lives;
}
