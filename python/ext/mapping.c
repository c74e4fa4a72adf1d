#include "binding.h"

PyMethodDef gs_py_mapping_functions[] = {{NULL}};
