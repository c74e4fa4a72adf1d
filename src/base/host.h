/* What the library asks of its surroundings: the host's callbacks, the environment and the cores. */
#ifndef GS_BASE_HOST_H
#define GS_BASE_HOST_H

#include "base/clock.h"
#include "base/error.h"

/* Reading and writing a file are serial steps, which keep about this many cores busy. More would only hold memory. */
#define GS_MOST_USEFUL_THREADS 16

/* `host` may be NULL in all of these. */

/* GS_ERROR_CANCELLED if the host wants the call to end. */
gs_status gs_host_check(const gs_host *host, gs_error *error);

void gs_host_warn(const gs_host *host, const char *format, ...) GS_PRINTF(2, 3);

/* Logs what a call did, followed by the time since `started`, which is from gs_clock_now. Never give it a cell. */
void gs_host_info(const gs_host *host, int64_t started, const char *format, ...) GS_PRINTF(3, 4);

gs_status gs_host_threads(unsigned *threads, const gs_host *host, gs_error *error);

/* An environment variable's value, or `otherwise` if it is unset or empty. */
const char *gs_setting(const char *name, const char *otherwise);

/* Whether an environment variable is "true", in any case. */
bool gs_setting_is_on(const char *name);

/* The job folder: `given` unless it is NULL, else ROOT_DIR, else ".". */
const char *gs_root(const char *given);

#endif
