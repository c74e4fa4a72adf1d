/* Mappings that are Python dicts, compiled by the core. */
#ifndef GS_PY_COMPILED_H
#define GS_PY_COMPILED_H

#include "binding.h"

#include "transform/mapping/mapping.h"

/* Guarded by the GIL. */
typedef struct gs_py_compiled {
    size_t references;
    gs_mapping mapping;
    gs_buffer outline; /* What the dict held when it was compiled. */
    PyObject **words;  /* Each as a str. */
    PyObject **extras; /* For each rule: a pattern's `match`, or the words that a pick asks its table for. */
} gs_py_compiled;

/* Both give a new reference. For rows, a dict that holds just what a recent one did is not compiled again. */
gs_py_compiled *gs_py_compile_for_row(PyObject *mapping);
gs_py_compiled *gs_py_compile_for_table(PyObject *mapping);
void gs_py_compiled_release(gs_py_compiled *compiled);

static inline PyObject *gs_py_rule_extra(const gs_py_compiled *compiled, const gs_map_rule *rule)
{
    return compiled->extras[rule - compiled->mapping.rules];
}

/* A value within the mapping: the dict's own object, but with new lists and dicts, which no two rows may share. */
PyObject *gs_py_constant(const gs_py_compiled *compiled, const gs_json *value);

/* Puts the rule's path before the message of the current exception, if that is a ValueError. Returns NULL. */
PyObject *gs_py_blame_rule(const gs_py_compiled *compiled, const gs_map_rule *rule);

/* Calls a function of gluestick._transform.lookups with a tuple, which it takes and which is NULL after a failure. */
PyObject *gs_py_call_lookups(const char *function, PyObject *arguments);

/* The `match` of gs_map_options, by Python's `re`. Needs no GIL. */
gs_status gs_py_match_pattern(bool *matches, void *context, const char *pattern, const char *name, gs_error *error);

#endif
