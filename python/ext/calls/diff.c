/* Comparing two runs. The report crosses as its JSON and its text. */
#include "binding.h"

static PyObject *diff(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    char *old, *new;
    gs_strings ignored = {0}, keys = {0};
    int null_is_absent;
    long long examples;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&pL", gs_py_to_path, &old, gs_py_to_path, &new, gs_py_to_strings, &ignored,
                          gs_py_to_strings, &keys, &null_is_absent, &examples))
        return NULL;
    gs_diff_options options = {.host = gs_py_host(GS_DIALECT_ARROW),
                               .ignored = (const char *const *)ignored.items,
                               .ignored_count = ignored.count,
                               .keys = (const char *const *)keys.items,
                               .key_count = keys.count,
                               .null_is_absent = null_is_absent,
                               .has_example_limit = true,
                               .example_limit = examples};
    gs_diff_report report;
    gs_error error;
    gs_status status = GS_PY_CALL(gs_diff(&report, old ? old : "", new ? new : "", &options, &error));
    PyObject *result = status == GS_OK ? Py_BuildValue("ss", report.json, report.text) : gs_py_raise(&error);
    gs_diff_report_free(&report);
    gs_strings_free(&ignored);
    gs_strings_free(&keys);
    free(old);
    free(new);
    return result;
}

PyMethodDef gs_py_diff_functions[] = {GS_PY_METHOD("diff", diff), {NULL}};
