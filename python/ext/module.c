/* gluestick._core. Its Python signatures are in gluestick/_core/. */
#include "binding.h"

#include "dask/partition.h"
#include "objects/values.h"

extern PyMethodDef gs_py_chain_functions[], gs_py_column_functions[], gs_py_command_functions[],
    gs_py_export_functions[], gs_py_helper_functions[], gs_py_json_functions[], gs_py_map_frame_functions[],
    gs_py_mapping_functions[], gs_py_schema_functions[], gs_py_singer_functions[], gs_py_snapshot_functions[],
    gs_py_transform_functions[], gs_py_change_functions[], gs_py_job_functions[], gs_py_diff_functions[],
    gs_py_cell_functions[];

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "gluestick._core", .m_size = -1};

static bool fill_module(PyObject *module)
{
    PyMethodDef *functions[] = {
        gs_py_chain_functions,     gs_py_column_functions,   gs_py_command_functions,   gs_py_export_functions,
        gs_py_helper_functions,    gs_py_json_functions,     gs_py_mapping_functions,   gs_py_schema_functions,
        gs_py_singer_functions,    gs_py_snapshot_functions, gs_py_transform_functions, gs_py_partition_functions,
        gs_py_map_frame_functions, gs_py_change_functions,   gs_py_job_functions,       gs_py_diff_functions,
        gs_py_cell_functions,
    };
    PyTypeObject *types[] = {
        &gs_py_folder_type,
        &gs_py_partitioned_export_type,
        &gs_py_partitioned_stream_type,
        &gs_py_rows_type,
        &gs_py_scan_type,
        &gs_py_table_type,
    };
    for (size_t i = 0; i < GS_COUNT(functions); i++)
        if (PyModule_AddFunctions(module, functions[i]) < 0)
            return false;
    for (size_t i = 0; i < GS_COUNT(types); i++)
        if (PyModule_AddType(module, types[i]) < 0)
            return false;
    return gs_py_values_init() && gs_py_add_job_variable(module) &&
           PyModule_AddStringConstant(module, "VERSION", gs_version()) == 0;
}

PyMODINIT_FUNC PyInit__core(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && !fill_module(module))
        Py_CLEAR(module);
    return module;
}
