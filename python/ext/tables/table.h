/* Tables on their way between Python and the core. */
#ifndef GS_PY_TABLE_H
#define GS_PY_TABLE_H

#include "binding.h"

#include "arrow/table.h"

/* A Table object, which takes the table, also on failure. */
PyObject *gs_py_table_new(gs_table *table);

/* Releases either or both with any exception set aside, since releasing can run Python code. */
void gs_py_close_quietly(gs_input *input, struct ArrowArrayStream *stream);

#endif
