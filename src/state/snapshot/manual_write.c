/* Snapshots that the caller writes itself. */
#include <fcntl.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/path.h"
#include "base/host.h"
#include "base/memory.h"
#include "publish/publish.h"
#include "state/snapshot/stored.h"

static gs_status copy_file(const char *draft, const char *current, gs_error *error)
{
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return gs_fail_errno(error, "cannot write %s", draft);
    gs_status status = gs_file_copy(fd, current, draft, error);
    close(fd);
    if (status != GS_OK)
        unlink(draft);
    return status;
}

gs_status gs_snapshot_prepare_write(char **draft, const char *path, const gs_host *host, gs_error *error)
{
    char *current;
    bool exists = false;
    /* The suffix tells the platform to ignore it, and the dot keeps a cut one from passing for a stranded snapshot. */
    const char *name = gs_path_name(path);
    gs_short_path hidden =
        gs_path_format("%.*s.%s.%s" GS_STRANDED_SUFFIX, (int)(name - path), path, name, gs_unique_name_new().text);
    GS_TRY(gs_path_make_folders(path, error));
    GS_TRY(gs_publish_resolve(&current, path, host, error));
    gs_status status = current ? gs_file_exists(&exists, current, error) : GS_OK;
    if (status == GS_OK && exists)
        status = copy_file(hidden.text, current, error);
    free(current);
    return status == GS_OK ? gs_string_copy(draft, hidden.text, error) : status;
}

static gs_status publish(const char *draft, const char *path, gs_error *error)
{
    GS_TRY(gs_file_sync_path(draft, path, error));
    return gs_publish_replace(draft, path, error);
}

gs_status gs_snapshot_finish_write(const char *draft, const char *path, const gs_host *host, gs_error *error)
{
    gs_text file = gs_text_of(gs_path_name(path));
    bool is_csv = gs_text_ends_with(file, GS_TEXT(".snapshot.csv"));
    gs_text suffix = is_csv ? GS_TEXT(".snapshot.csv") : GS_TEXT(".snapshot.parquet");
    if (!gs_text_ends_with(file, suffix))
        return publish(draft, path, error);

    gs_lock lock;
    gs_stored stored = {0};
    gs_short_path folder = gs_path_parent(path),
                  name = gs_path_format("%.*s", (int)(file.size - suffix.size), file.data);
    gs_status status = gs_stored_lock(&lock, folder.text, name.text, host, error);
    if (status == GS_OK)
        status = gs_stored_find(&stored, folder.text, name.text, host, error);
    if (status == GS_OK)
        status = publish(draft, path, error);
    if (status == GS_OK && is_csv && stored.path && !stored.is_csv && !stored.is_stranded)
        gs_host_warn(host, "%s was written, but reads and merges take %s for as long as that exists", path,
                     stored.target);
    gs_stored_close(&stored);
    gs_lock_release(&lock);
    return status;
}
