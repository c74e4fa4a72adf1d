/* Copying nested values without their nulls, or with their date-times as text. */
#ifndef GS_PY_CLEAN_H
#define GS_PY_CLEAN_H

#include "binding.h"

typedef enum gs_py_dates {
    GS_PY_DATES_KEPT,
    GS_PY_DATES_ISOFORMAT, /* Date-times as their isoformat() has them. */
    GS_PY_DATES_EXPORTED,  /* Date-times and dates as exports write them. */
} gs_py_dates;

PyObject *gs_py_clean(PyObject *value, bool drop_nulls, gs_py_dates dates);

#endif
