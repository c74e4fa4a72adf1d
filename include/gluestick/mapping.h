/* Mapping fields from one layout to another. */
#ifndef GLUESTICK_MAPPING_H
#define GLUESTICK_MAPPING_H

#include "base.h"

#endif
