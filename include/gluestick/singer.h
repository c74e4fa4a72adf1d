/* Reading and checking Singer messages. */
#ifndef GLUESTICK_SINGER_H
#define GLUESTICK_SINGER_H

#include "base.h"

#endif
