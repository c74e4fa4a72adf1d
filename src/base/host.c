#include "base/host.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cores.h"

#define MOST_THREADS 256

const char *gs_version(void)
{
    return GS_VERSION;
}

gs_status gs_host_check(const gs_host *host, gs_error *error)
{
    if (host && host->interrupted && host->interrupted(host->context))
        return gs_fail(error, GS_ERROR_CANCELLED, "interrupted");
    return GS_OK;
}

void gs_host_warn(const gs_host *host, const char *format, ...)
{
    if (!host || !host->warn)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    host->warn(host->context, message);
}

void gs_host_info(const gs_host *host, int64_t started, const char *format, ...)
{
    if (!host || !host->info)
        return;
    char what[992], message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, "%s (%" PRId64 " ms)", what, (gs_clock_now() - started) / 1000000);
    host->info(host->context, message);
}

gs_status gs_host_threads(unsigned *threads, const gs_host *host, gs_error *error)
{
    const char *setting = gs_setting("GLUESTICK_THREADS", NULL);
    long count;
    if (host && host->threads) {
        count = host->threads;
    } else if (setting) {
        char *end;
        count = strtol(setting, &end, 10);
        if (*end || count < 1)
            return gs_fail(error, GS_ERROR_ARGUMENT, "GLUESTICK_THREADS is %s, not a positive whole number",
                           GS_QUOTE_STRING(setting));
    } else {
        unsigned cores = gs_allowed_cores();
        count = cores < GS_MOST_USEFUL_THREADS ? cores : GS_MOST_USEFUL_THREADS;
    }
    *threads = count < MOST_THREADS ? (unsigned)count : MOST_THREADS;
    return GS_OK;
}

const char *gs_setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

bool gs_setting_is_on(const char *name)
{
    return gs_text_equal_any_case(gs_text_of(gs_setting(name, "")), GS_TEXT("true"));
}

const char *gs_root(const char *given)
{
    return given ? given : gs_setting("ROOT_DIR", ".");
}
