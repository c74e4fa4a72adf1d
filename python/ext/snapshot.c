#include "binding.h"

PyMethodDef gs_py_snapshot_functions[] = {{NULL}};
