# libFuzzer comes with clang.
target_compile_options(gluestick_core PUBLIC -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
file(GLOB targets CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gluestick_core)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()

# This part of the Node addon needs nothing of Node.
file(GLOB ipc_sources CONFIGURE_DEPENDS ../node/addon/ipc/*.c)
target_sources(fuzz_ipc PRIVATE ${ipc_sources})
target_include_directories(fuzz_ipc PRIVATE ../node/addon)
