/* A job folder for fuzzers whose input is a file. */
#ifndef GS_FUZZ_SCRATCH_H
#define GS_FUZZ_SCRATCH_H

#include <stdio.h>
#include <stdlib.h>

#include "base/files/path.h"
#include "base/host.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* The path of a file in the folder, until the fourth call from now. The folder is for the caller of the fuzzer to
 * remove, by giving it a TMPDIR of its own. */
static inline const char *scratch_path(const char *name)
{
    static char *folder, *paths[4];
    static size_t next;
    gs_error error;
    if (!folder)
        REQUIRE(gs_path_join(&folder, gs_setting("TMPDIR", "/tmp"), "gluestick-fuzz-XXXXXX", &error) == GS_OK &&
                mkdtemp(folder));
    char **path = &paths[next++ % GS_COUNT(paths)];
    free(*path);
    REQUIRE(gs_path_join(path, folder, name, &error) == GS_OK);
    return *path;
}

static inline void scratch_put(const char *name, const void *bytes, size_t size)
{
    FILE *file = fopen(scratch_path(name), "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

#endif
