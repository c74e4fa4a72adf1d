#include "unnamed_file.h"

#include <sys/mman.h>
#include <unistd.h>

#ifdef __linux__
#define DESCRIPTOR_PATH "/proc/self/fd/%d"
#define open_unnamed_file() fdopen(memfd_create("gluestick", MFD_CLOEXEC), "r+")
#else
#define DESCRIPTOR_PATH "/dev/fd/%d"
#define open_unnamed_file() tmpfile()
#endif

gs_status gs_unnamed_file_reset(gs_unnamed_file *unnamed, gs_error *error)
{
    if (!unnamed->file)
        unnamed->file = open_unnamed_file();
    if (!unnamed->file)
        return gs_fail_transfer(error);
    unnamed->fd = fileno(unnamed->file);
    snprintf(unnamed->path, sizeof unnamed->path, DESCRIPTOR_PATH, unnamed->fd);
    return ftruncate(unnamed->fd, 0) == 0 && lseek(unnamed->fd, 0, SEEK_SET) == 0 ? GS_OK : gs_fail_transfer(error);
}

void gs_unnamed_file_close(gs_unnamed_file *unnamed)
{
    if (unnamed->file)
        fclose(unnamed->file);
}
