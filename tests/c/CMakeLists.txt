find_library(CMOCKA cmocka REQUIRED)

add_library(test_support OBJECT support.c csv_port.c)
target_link_libraries(test_support PUBLIC gluestick_core ${CMOCKA})

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
# Apple's linker cannot wrap calls, which is how faults are injected.
if(APPLE)
  list(FILTER tests EXCLUDE REGEX "test_(allocations|diff|export|durability|job)")
endif()

add_custom_target(c_tests)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support gluestick_core)
  add_dependencies(c_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Sends a test's calls of the functions that follow, and the library's, to its __wrap_{function}.
function(wrap_calls test)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(${test} PRIVATE ${ARGN})
  target_compile_definitions(${test} PRIVATE GS_WRAPS_CALLS)
endfunction()

target_sources(test_main_job PRIVATE faults.c)
if(NOT APPLE)
  target_sources(test_allocations PRIVATE faults.c)
  target_sources(test_diff PRIVATE faults.c)
  target_sources(test_export PRIVATE faults.c)
  target_sources(test_job PRIVATE faults.c)
  foreach(test test_main_job test_diff test_export test_job test_allocations)
    wrap_calls(${test} malloc calloc realloc aligned_alloc strdup vasprintf fsync)
  endforeach()
  # These repeat a call thousands of times, and forking takes as long as the sanitizer's heap is large.
  set_tests_properties(test_allocations test_durability test_job test_main_job
                       PROPERTIES ENVIRONMENT ASAN_OPTIONS=quarantine_size_mb=2:malloc_context_size=0 COST 10)
  wrap_calls(test_durability open64 write fsync ftruncate64 rename unlink mkdir rmdir flock opendir)
endif()
