#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/memory.h"
#include "publish/publish.h"

gs_status gs_draft_open(gs_draft *draft, const char *target, gs_error *error)
{
    *draft = (gs_draft){.fd = -1};
    GS_TRY(gs_owner_take(&draft->owner, target, error));
    gs_status status = gs_string_copy(&draft->path, gs_owner_new_path(draft->owner).text, error);
    if (status == GS_OK && (draft->fd = open(draft->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0)
        status = gs_fail_errno(error, "cannot write %s", target);

    struct stat old;
    if (status == GS_OK && stat(target, &old) == 0 && S_ISREG(old.st_mode))
        fchmod(draft->fd, (old.st_mode & 0777) | S_IWUSR);
    if (status != GS_OK)
        gs_draft_close(draft);
    return status;
}

void gs_draft_pause(gs_draft *draft)
{
    if (draft->path && draft->fd >= 0)
        close(draft->fd);
    draft->fd = -1;
}

gs_status gs_draft_resume(gs_draft *draft, gs_error *error)
{
    if (draft->fd < 0 && ((draft->fd = open(draft->path, O_RDWR | O_CLOEXEC)) < 0 || lseek(draft->fd, 0, SEEK_END) < 0))
        return gs_fail_errno(error, "cannot write %s", draft->path);
    return GS_OK;
}

static void let_go(gs_draft *draft)
{
    gs_draft_pause(draft);
    gs_owner_release(draft->owner);
    free(draft->path);
    *draft = (gs_draft){0};
}

gs_status gs_draft_publish(gs_draft *draft, const char *target, gs_error *error)
{
    GS_TRY(gs_draft_resume(draft, error));
    /* Without this, a power cut could leave the new name on an empty file. */
    GS_TRY(gs_file_sync(draft->fd, target, error));
    GS_TRY(gs_publish_replace(draft->path, target, error));
    let_go(draft);
    return GS_OK;
}

void gs_draft_close(gs_draft *draft)
{
    if (draft->path)
        unlink(draft->path);
    let_go(draft);
}

gs_status gs_publish_text(const char *path, gs_text text, gs_error *error)
{
    gs_draft draft;
    GS_TRY(gs_draft_open(&draft, path, error));
    gs_status status = gs_file_write(draft.fd, text, path, error);
    if (status == GS_OK)
        status = gs_draft_publish(&draft, path, error);
    gs_draft_close(&draft);
    return status;
}
