/* The former names of stats.h, for files that have not moved to it yet. */
#include "value/stats.h"
