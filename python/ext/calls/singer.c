/* Loading and checking Singer input. Reports and problems cross as tuples. */
#include "binding.h"

static PyObject *from_text(const char *text)
{
    return text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace") : Py_NewRef(Py_None);
}

/* Drops the list if memory runs out. */
static void add_problem(void *context, const gs_singer_problem *problem)
{
    PyObject **problems = context;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *item =
        Py_BuildValue("LNNNN", (long long)problem->line, from_text(problem->stream), from_text(problem->field),
                      from_text(problem->message), PyBool_FromLong(problem->is_warning));
    if (!item || !*problems || PyList_Append(*problems, item) < 0) {
        PyErr_Clear();
        Py_CLEAR(*problems);
    }
    Py_XDECREF(item);
    PyGILState_Release(gil);
}

static PyObject *from_report(const gs_singer_report *report, PyObject *problems)
{
    PyObject *streams = PyList_New((Py_ssize_t)report->stream_count);
    for (size_t i = 0; streams && i < report->stream_count; i++) {
        const gs_singer_tally *tally = &report->streams[i];
        PyObject *path = tally->path ? PyUnicode_DecodeFSDefault(tally->path) : Py_NewRef(Py_None);
        PyObject *item = Py_BuildValue("sLLLN", tally->name, (long long)tally->record_count,
                                       (long long)tally->error_count, (long long)tally->warning_count, path);
        streams = gs_py_with_item(streams, (Py_ssize_t)i, item);
    }
    return Py_BuildValue("NO(LLLLLL)", streams, problems, (long long)report->line_count,
                         (long long)report->record_count, (long long)report->state_count,
                         (long long)report->skipped_count, (long long)report->error_count,
                         (long long)report->warning_count);
}

static PyObject *read_singer(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {"path", "descriptor", "problem_limit", "root", "format", "replace", NULL};
    char *path, *root = NULL;
    long long limit;
    int replace = 0;
    gs_singer_input_options options = {.on_problem = add_problem};
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&iL|$O&sp", names, gs_py_to_path, &path,
                                     &options.descriptor, &limit, gs_py_to_path, &root, &options.format, &replace))
        return NULL;
    PyObject *problems = PyList_New(0), *result = NULL;
    options.host = gs_py_host(GS_DIALECT_ARROW);
    options.context = (void *)&problems;
    options.problem_limit = limit;
    options.root = root;
    options.replace = replace;
    if (problems) {
        gs_singer_report report = {0};
        gs_error error;
        gs_status status =
            GS_PY_CALL((options.format ? gs_singer_load : gs_singer_check)(&report, path, &options, &error));
        result = status != GS_OK ? gs_py_raise(&error) : problems ? from_report(&report, problems) : PyErr_NoMemory();
        gs_singer_report_free(&report);
    }
    Py_XDECREF(problems);
    free(root);
    free(path);
    return result;
}

PyMethodDef gs_py_singer_functions[] = {GS_PY_METHOD("read_singer", read_singer), {NULL}};
