#include "binding.h"

PyMethodDef gs_py_singer_functions[] = {{NULL}};
