#include "binding.h"

PyMethodDef gs_py_helper_functions[] = {{NULL}};
