#include "binding.h"

PyMethodDef gs_py_schema_functions[] = {{NULL}};
