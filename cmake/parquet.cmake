# libgluestick-parquet, on the system's libparquet or else the one in pyarrow's wheel.
set(GLUESTICK_PARQUET AUTO CACHE STRING "Build the Parquet port: ON, OFF, or AUTO for where libparquet is found")

# Makes the target Parquet::parquet_shared, as Arrow's own package does, if Python has pyarrow.
function(find_parquet_in_pyarrow)
  find_package(Python QUIET COMPONENTS Interpreter)
  if(NOT Python_FOUND)
    return()
  endif()
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import pyarrow; print(pyarrow.__path__[0], end='')"
                  OUTPUT_VARIABLE wheel ERROR_QUIET)
  file(GLOB libraries "${wheel}/libparquet.so.*" "${wheel}/libarrow.so.*" "${wheel}/libparquet.*.dylib"
       "${wheel}/libarrow.*.dylib")
  if(wheel AND libraries)
    add_library(Parquet::parquet_shared INTERFACE IMPORTED)
    target_include_directories(Parquet::parquet_shared INTERFACE ${wheel}/include)
    target_link_libraries(Parquet::parquet_shared INTERFACE ${libraries})
    set(pyarrow_folder ${wheel} PARENT_SCOPE)
  endif()
endfunction()

if(GLUESTICK_PARQUET)
  include(CheckLanguage)
  check_language(CXX)
endif()
if(GLUESTICK_PARQUET AND CMAKE_CXX_COMPILER)
  enable_language(CXX)
  find_package(Parquet CONFIG QUIET)
  if(NOT TARGET Parquet::parquet_shared)
    find_parquet_in_pyarrow()
  endif()
endif()

if(GLUESTICK_PARQUET AND TARGET Parquet::parquet_shared)
  message(STATUS "Parquet port: yes")
  add_library(gluestick-parquet SHARED parquet/arrow_port.cpp)
  target_compile_features(gluestick-parquet PRIVATE cxx_std_20)
  target_link_libraries(gluestick-parquet PRIVATE Parquet::parquet_shared Threads::Threads)
  set_target_properties(gluestick-parquet PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                                     INSTALL_RPATH_USE_LINK_PATH ON)
  install_library(gluestick-parquet parquet "A Parquet port for gluestick on Arrow's libparquet" gluestick)
  # INSTALL_RPATH_USE_LINK_PATH leaves out folders within the checkout, where a virtual environment often is.
  set_property(TARGET gluestick-parquet APPEND PROPERTY INSTALL_RPATH ${pyarrow_folder})
  install(FILES include/gluestick/parquet.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gluestick)
elseif(GLUESTICK_PARQUET AND NOT GLUESTICK_PARQUET STREQUAL AUTO)
  message(FATAL_ERROR "The Parquet port needs a C++20 compiler, and Arrow's libparquet or a Python with pyarrow.")
else()
  message(STATUS "Parquet port: no (it needs a C++20 compiler, and Arrow's libparquet or a Python with pyarrow)")
endif()
