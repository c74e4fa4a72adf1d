#include "base/cores.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads up to two numbers from the start of a file. What is no number, such as "max", stays 0. */
static void read_numbers(long numbers[2], const char *mount, const char *group, const char *name)
{
    char path[PATH_MAX], line[64];
    numbers[0] = numbers[1] = 0;
    if (snprintf(path, sizeof path, "%s%s/%s", mount, group, name) >= (int)sizeof path)
        return;
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    if (fgets(line, sizeof line, file)) {
        char *rest;
        numbers[0] = strtol(line, &rest, 10);
        numbers[1] = strtol(rest, NULL, 10);
    }
    fclose(file);
}

static unsigned own_quota(const char *mount, const char *group)
{
    long quota[2], period[2];
    read_numbers(quota, mount, group, "cpu.max");
    if (quota[0] <= 0) { /* Version 1 keeps the two numbers in two files. */
        read_numbers(quota, mount, group, "cpu/cpu.cfs_quota_us");
        read_numbers(period, mount, group, "cpu/cpu.cfs_period_us");
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? (unsigned)((quota[0] + quota[1] - 1) / quota[1]) : 0;
}

unsigned gs_cgroup_cores(const char *mount, const char *group)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", group);
    unsigned least = 0;
    for (;;) {
        unsigned quota = own_quota(mount, path);
        if (quota && (!least || quota < least))
            least = quota;
        char *slash = strrchr(path, '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

static unsigned container_cores(void)
{
    char line[PATH_MAX];
    const char *group = "";
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return UINT_MAX;
    while (!*group && fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, "0::", 3) == 0)
            group = line + 3;
    }
    fclose(file);
    unsigned cores = gs_cgroup_cores("/sys/fs/cgroup", group);
    return cores ? cores : UINT_MAX;
}

static unsigned affinity_cores(void)
{
#ifdef __linux__
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return (unsigned)CPU_COUNT(&set);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}

unsigned gs_allowed_cores(void)
{
    /* Looking the quota up takes longer than reading a small stream, so it is done once. */
    static atomic_uint known_quota;
    unsigned quota = known_quota;
    if (!quota)
        known_quota = quota = container_cores();
    unsigned cores = affinity_cores();
    return cores < quota ? cores : quota;
}
