find_library(CMOCKA cmocka REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gluestick_core ${CMOCKA})
  add_test(NAME ${name} COMMAND ${name})
endforeach()
