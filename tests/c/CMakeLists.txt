find_library(CMOCKA cmocka REQUIRED)

add_library(test_support OBJECT faults.c support.c)
target_link_libraries(test_support PUBLIC gluestick_core ${CMOCKA})

# The linker sends the library's allocations to faults.c. Apple's cannot.
if(NOT APPLE)
  target_compile_definitions(test_support PRIVATE GS_WRAP_ALLOCATIONS)
  foreach(function malloc calloc realloc aligned_alloc strdup vasprintf fsync)
    target_link_options(test_support INTERFACE LINKER:--wrap=${function})
  endforeach()
endif()

# The target c_tests builds the tests alone.
add_custom_target(c_tests)
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support gluestick_core)
  add_dependencies(c_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
endforeach()
