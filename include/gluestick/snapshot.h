/* Snapshots, change detection and all-or-nothing jobs. */
#ifndef GLUESTICK_SNAPSHOT_H
#define GLUESTICK_SNAPSHOT_H

#include "base.h"

#endif
