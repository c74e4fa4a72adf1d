#include "binding.h"

PyMethodDef gs_py_transform_functions[] = {{NULL}};
