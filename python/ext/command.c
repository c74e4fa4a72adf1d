#include "binding.h"

PyMethodDef gs_py_command_functions[] = {{NULL}};
