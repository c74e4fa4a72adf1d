/* Mappings that are Python dicts, compiled by the core. */
#ifndef GS_PY_COMPILED_H
#define GS_PY_COMPILED_H

#include "binding.h"

#include "transform/mapping/mapping.h"

/* Guarded by the GIL. */
typedef struct gs_py_compiled {
    size_t references;
    gs_mapping mapping;
    gs_buffer json;    /* The mapping as text, with a zero byte after it. */
    gs_buffer outline; /* What the dict held when it was compiled. */
    PyObject **words;  /* Each as a str. */
    PyObject **extras; /* For each rule: a pattern's `match`, or the words that a pick asks its table for. */
} gs_py_compiled;

/* A new reference. A dict that holds just what a recent one did is not compiled again. */
gs_py_compiled *gs_py_compile(PyObject *mapping);
void gs_py_compiled_release(gs_py_compiled *compiled);

static inline PyObject *gs_py_rule_extra(const gs_py_compiled *compiled, const gs_rule *rule)
{
    return compiled->extras[rule - compiled->mapping.rules];
}

/* Puts the rule's path before the message of the current exception, if that is a ValueError. Returns NULL. */
PyObject *gs_py_blame_rule(const gs_py_compiled *compiled, const gs_rule *rule);

/* Calls a function of gluestick._lookups with a tuple, which it takes and which is NULL after a failure. */
PyObject *gs_py_call_lookups(const char *function, PyObject *arguments);

#endif
