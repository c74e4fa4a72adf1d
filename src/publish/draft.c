#include "publish/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "publish/stage.h"
#include "publish/transaction.h"

/* A draft is locked while its writer lives. The first name that is not locked is taken, so what a killed writer left
 * is reused by the next one and does not pile up. `draft` stays closed if this name is in use. */
static gs_status try_name(gs_draft *draft, const char *target, unsigned number, gs_error *error)
{
    char suffix[32], *path;
    snprintf(suffix, sizeof suffix, ".%u.draft", number);
    GS_TRY(gs_path_hidden(&path, target, suffix, error));

    gs_status status = GS_OK;
    struct stat opened, named;
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (fd < 0 || errno != EWOULDBLOCK)
            status = gs_fail_errno(error, "cannot write %s", target);
    } else if (fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino) {
        *draft = (gs_draft){path, fd};
        return opened.st_size == 0 || ftruncate(fd, 0) == 0 ? GS_OK : gs_fail_errno(error, "cannot write %s", target);
    }
    if (fd >= 0)
        gs_file_unlock_and_close(fd);
    free(path);
    return status;
}

gs_status gs_draft_open(gs_draft *draft, const char *target, gs_error *error)
{
    *draft = (gs_draft){0};
    gs_status status = gs_path_make_folders(target, error);
    for (unsigned number = 0; status == GS_OK && !draft->path; number++)
        status = try_name(draft, target, number, error);

    struct stat old;
    if (status == GS_OK && stat(target, &old) == 0 && S_ISREG(old.st_mode))
        fchmod(draft->fd, (old.st_mode & 0777) | S_IWUSR);
    if (status != GS_OK)
        gs_draft_close(draft);
    return status;
}

gs_status gs_draft_publish(gs_draft *draft, const char *target, gs_error *error)
{
    /* Without this, a power cut could leave the new name on an empty file. */
    GS_TRY(gs_file_sync(draft->fd, target, error));
    /* A killed job that is settled later would put its older file over this one. */
    GS_TRY(gs_stages_recover(gs_path_parent(target).text, NULL, error));
    GS_TRY(gs_transaction_replace(draft->path, target, error));
    gs_file_unlock_and_close(draft->fd);
    free(draft->path);
    *draft = (gs_draft){0};
    return GS_OK;
}

void gs_draft_close(gs_draft *draft)
{
    if (!draft->path)
        return;
    unlink(draft->path);
    gs_file_unlock_and_close(draft->fd);
    free(draft->path);
    *draft = (gs_draft){0};
}
