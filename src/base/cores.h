/* Counting the cores that the process may use. */
#ifndef GS_BASE_CORES_H
#define GS_BASE_CORES_H

/* The cores that the process may use: those of its affinity mask, within its container's quota. At least 1. */
unsigned gs_allowed_cores(void);

/* The quota, rounded up to whole cores, of the control group `group` and those above it in the hierarchy mounted at
 * `mount`. 0 if there is none. */
unsigned gs_cgroup_cores(const char *mount, const char *group);

#endif
