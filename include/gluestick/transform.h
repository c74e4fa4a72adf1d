/* Reshaping tables. */
#ifndef GLUESTICK_TRANSFORM_H
#define GLUESTICK_TRANSFORM_H

#include "base.h"

#endif
