find_library(CMOCKA cmocka REQUIRED)

add_library(test_support OBJECT support.c)
target_link_libraries(test_support PUBLIC gluestick_core ${CMOCKA})

# A test may have a {name}.cmake beside it, for link options of its own.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support gluestick_core)
  include(${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake OPTIONAL)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
