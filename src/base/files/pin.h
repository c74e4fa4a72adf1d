/* Tying a read to the file that it first saw, without holding a descriptor for it. */
#ifndef GS_BASE_FILES_PIN_H
#define GS_BASE_FILES_PIN_H

#include "base/error.h"

/* Zeroed is free. */
typedef struct gs_pin {
    const char *name; /* As the caller gave it, for errors. Borrowed. */
    char *path;       /* Absolute. */
    uint64_t inode;
    int64_t size, modified;
} gs_pin;

/* A relative `name` starts from the folder `base` or, if that is NULL, from the working directory. */
gs_status gs_pin_file(gs_pin *pin, const char *name, const char *base, gs_error *error);

/* GS_ERROR_DATA unless the open file, or with a negative `fd` the one at the path, is still what was pinned. */
gs_status gs_pin_check(const gs_pin *pin, int fd, gs_error *error);

/* File times tick every few milliseconds. Waits out the pinned one's tick, so that no later change can hide in it. */
void gs_pin_await_tick(const gs_pin *pin);

void gs_pin_free(gs_pin *pin);

#endif
