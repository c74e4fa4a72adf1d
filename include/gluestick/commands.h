/* Whole jobs, as the command line runs them. */
#ifndef GLUESTICK_COMMANDS_H
#define GLUESTICK_COMMANDS_H

#include "base.h"

#endif
