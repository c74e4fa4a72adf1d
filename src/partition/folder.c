#include "partition/folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/path.h"
#include "base/memory.h"
#include "publish/publish.h"

#define PREFIX ".gluestick-partitions-"
#define LOCK_SUFFIX ".lock"
/* After a failure, other workers may still be adding their files. */
#define MOST_TRIES 8

static bool try_to_remove(const char *folder)
{
    gs_strings names = {0};
    gs_path_list(&names, folder, &(gs_error){0});
    for (size_t i = 0; i < names.count; i++)
        unlink(gs_path_format("%s/%s", folder, names.items[i]).text);
    gs_strings_free(&names);
    return rmdir(folder) == 0 || errno == ENOENT;
}

void gs_partition_folder_remove(gs_partition_folder *folder)
{
    bool is_gone = !folder->path || !folder->lock.path;
    for (int tries = 0; tries < MOST_TRIES && !is_gone; tries++)
        is_gone = try_to_remove(folder->path);
    /* The lock's file is what leads a later export to the folder. */
    (is_gone ? gs_lock_release : gs_lock_abandon)(&folder->lock);
    free(folder->path);
    *folder = (gs_partition_folder){0};
}

/* What cannot be removed, such as another user's, does not stand in this export's way. */
static void remove_abandoned(const char *parent)
{
    gs_error ignored;
    gs_strings names = {0};
    gs_path_list(&names, parent, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        gs_text name = gs_text_of(names.items[i]);
        if (!gs_text_starts_with(name, GS_TEXT(PREFIX)) || !gs_text_ends_with(name, GS_TEXT(LOCK_SUFFIX)))
            continue;
        gs_partition_folder folder = {0};
        gs_short_path lock = gs_path_format("%s/%s", parent, name.data);
        if (gs_text_copy(&folder.path, (gs_text){lock.text, strlen(lock.text) - strlen(LOCK_SUFFIX)}, &ignored) ==
            GS_OK)
            gs_lock_try(&folder.lock, lock.text, &ignored);
        gs_partition_folder_remove(&folder);
    }
    gs_strings_free(&names);
}

gs_status gs_partition_folder_create(gs_partition_folder *folder, const char *target, const gs_host *host,
                                     gs_error *error)
{
    gs_short_path parent;
    GS_TRY(gs_path_make_folders(target, error));
    if (!realpath(gs_path_parent(target).text, parent.text))
        return gs_fail_errno(error, "cannot write %s", target);
    remove_abandoned(parent.text);
    GS_TRY(gs_string_printf(&folder->path, error, "%s/" PREFIX "%s", parent.text, gs_unique_name_new().text));
    GS_TRY(gs_lock_take(&folder->lock, gs_path_format("%s" LOCK_SUFFIX, folder->path).text, host, error));
    return mkdir(folder->path, 0777) == 0 ? GS_OK : gs_fail_errno(error, "cannot create %s", folder->path);
}
