/* Running the `gluestick` command inside Python. */
#include "binding.h"

#include "cli.h"

static PyObject *run_command(PyObject *module, PyObject *arguments)
{
    gs_strings words;
    if (!gs_py_to_strings(arguments, &words))
        return NULL;
    int exit_status = GS_PY_CALL(cli_main(words.count, words.items, *gs_py_host(GS_DIALECT_ARROW)));
    gs_strings_free(&words);
    return PyLong_FromLong(exit_status);
}

PyMethodDef gs_py_command_functions[] = {{"run_command", run_command, METH_O, NULL}, {NULL}};
