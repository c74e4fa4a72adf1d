find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
python_add_library(_core MODULE WITH_SOABI ${sources})
target_include_directories(_core PRIVATE .)
target_link_libraries(_core PRIVATE gluestick_cli gluestick_core)
# CPython's calling conventions fix the parameters.
target_compile_options(_core PRIVATE -Wno-unused-parameter -Wno-missing-field-initializers)

install(TARGETS _core DESTINATION gluestick)
