#include "base/files/pin.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files/path.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define CLOCK_REALTIME_COARSE CLOCK_REALTIME
#endif

#define LONGEST_TICK_NANOS 10000000

gs_status gs_pin_file(gs_pin *pin, const char *name, const char *base, gs_error *error)
{
    struct stat file;
    *pin = (gs_pin){.name = name};
    GS_TRY(gs_path_absolute(&pin->path, name, base, error));
    if (stat(pin->path, &file) != 0)
        return gs_fail_errno(error, "cannot read %s", name);
    *pin = (gs_pin){name, pin->path, file.st_ino, file.st_size, gs_nanos_of(file.st_mtim)};
    return GS_OK;
}

gs_status gs_pin_check(const gs_pin *pin, int fd, gs_error *error)
{
    struct stat file;
    if ((fd < 0 ? stat(pin->path, &file) : fstat(fd, &file)) != 0)
        return gs_fail_errno(error, "cannot read %s", pin->name);
    if (file.st_ino != pin->inode || file.st_size != pin->size || gs_nanos_of(file.st_mtim) != pin->modified)
        return gs_fail(error, GS_ERROR_DATA, "%s was replaced or changed after the read began", pin->name);
    return GS_OK;
}

void gs_pin_await_tick(const gs_pin *pin)
{
    for (;;) {
        int64_t ahead = pin->modified - gs_clock_nanos(CLOCK_REALTIME_COARSE);
        if (ahead < 0 || ahead > LONGEST_TICK_NANOS) /* A file from the future is not waited for. */
            return;
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
    }
}

void gs_pin_free(gs_pin *pin)
{
    free(pin->path);
    *pin = (gs_pin){0};
}
