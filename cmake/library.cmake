# What `cmake --install` gives: libgluestick, which exports the public headers' functions alone, the native command,
# the Parquet port where it can be built, and the files by which pkg-config and CMake find them.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Sets up a library for installing. `name` is what pkg-config and the linker call it; CMake's is gluestick::`alias`.
function(install_library name alias description requires)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${alias} VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR})
  add_library(gluestick::${alias} ALIAS ${name})
  install(TARGETS ${name} EXPORT gluestick)

  # Relative, so that the file is right for whatever --prefix the install is given.
  file(RELATIVE_PATH includes_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

add_library(gluestick SHARED)
target_link_libraries(gluestick PRIVATE gluestick_core)
install_library(gluestick gluestick "Reads Singer syncs and exports them for a target" "")
install(DIRECTORY include/ TYPE INCLUDE PATTERN parquet.h EXCLUDE)

include(cmake/parquet.cmake)

if(APPLE)
  set(beside_program @loader_path)
  set(parquet_library libgluestick-parquet.${PROJECT_VERSION_MAJOR}.dylib)
else()
  set(beside_program $ORIGIN)
  set(parquet_library libgluestick-parquet.so.${PROJECT_VERSION_MAJOR})
endif()
file(RELATIVE_PATH libraries_from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
add_executable(gluestick_command cli/native/main.c)
target_link_libraries(gluestick_command PRIVATE gluestick_cli gluestick_core ${CMAKE_DL_LIBS})
target_compile_definitions(gluestick_command PRIVATE PARQUET_LIBRARY="${parquet_library}"
                                                     HAS_PARQUET=$<TARGET_EXISTS:gluestick-parquet>)
set_target_properties(gluestick_command PROPERTIES OUTPUT_NAME gluestick BUILD_RPATH ${beside_program}
                                                   INSTALL_RPATH ${beside_program}/${libraries_from_programs})
install(TARGETS gluestick_command)
install(PROGRAMS cli/native/gluestick-map TYPE BIN)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gluestick)
write_basic_package_version_file(gluestick-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT gluestick NAMESPACE gluestick:: FILE gluestick-config.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/gluestick-config-version.cmake DESTINATION ${package_folder})
