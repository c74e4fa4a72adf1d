/* The public calls of gluestick/join.h, on the joining of join.h. */
#include "gluestick/join.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/memory.h"
#include "parquet/join.h"

struct gs_parquet_join {
    gs_join join;
    char *path;
    gs_footer last;
};

gs_status gs_parquet_join_open(gs_parquet_join **join, const char *path, gs_error *error)
{
    gs_parquet_join *made;
    GS_TRY(gs_allocate(made, 1, error));
    gs_status status = gs_string_copy(&made->path, path, error);
    made->join = (gs_join){.fd = -1, .path = made->path};
    if (status == GS_OK && (made->join.fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) < 0)
        status = gs_fail_errno(error, "cannot write %s", path);
    if (status == GS_OK)
        *join = made;
    else
        gs_parquet_join_free(made);
    return status;
}

gs_status gs_parquet_join_add(gs_parquet_join *join, const char *path, gs_error *error)
{
    int fd;
    gs_footer footer, before = join->last;
    GS_TRY(gs_file_open_to_read(&fd, path, error));
    gs_status status = gs_footer_read_open(&footer, fd, path, error);
    if (status == GS_OK && before.groups && !gs_join_is_possible(&before, &footer))
        status = gs_fail(error, GS_ERROR_ARGUMENT, "%s has another schema or writer than the files before it", path);
    if (status == GS_OK)
        status = gs_join_add(&join->join, &footer, fd, path, 0, footer.group_count, error);
    close(fd);
    if (status == GS_OK)
        join->last = footer;
    gs_footer_free(status == GS_OK ? &before : &footer);
    return status;
}

gs_status gs_parquet_join_finish(gs_parquet_join *join, const gs_pair *metadata, size_t metadata_count, gs_error *error)
{
    if (!join->last.groups)
        return gs_fail(error, GS_ERROR_ARGUMENT, "%s has no schema, since no file was added to it", join->path);
    return gs_join_finish(&join->join, &join->last, metadata, metadata_count, error);
}

void gs_parquet_join_free(gs_parquet_join *join)
{
    if (!join)
        return;
    if (join->join.fd >= 0)
        close(join->join.fd);
    gs_join_free(&join->join);
    gs_footer_free(&join->last);
    free(join->path);
    free(join);
}
