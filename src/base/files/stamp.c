#include "base/files/stamp.h"

#include <sys/stat.h>

#include "base/clock.h"

#ifdef __APPLE__
#define st_ctim st_ctimespec
#endif

#define SETTLED_NANOS 20000000

gs_stamp gs_stamp_of(const char *path)
{
    int64_t now = gs_clock_nanos(CLOCK_REALTIME);
    struct stat file;
    if (stat(path, &file) != 0)
        return (gs_stamp){.is_settled = true};
    /* A time with no fraction comes from a file system that counts in whole seconds, or two. */
    int64_t margin = file.st_ctim.tv_nsec ? SETTLED_NANOS : INT64_C(2000000000), changed = gs_nanos_of(file.st_ctim);
    return (gs_stamp){(uint64_t)file.st_dev, file.st_ino, file.st_size, changed, now - changed > margin};
}

bool gs_stamp_is_current(gs_stamp earlier, gs_stamp now)
{
    return earlier.is_settled && earlier.device == now.device && earlier.inode == now.inode &&
           earlier.size == now.size && earlier.changed == now.changed;
}
