cmake_minimum_required(VERSION 3.20)

file(STRINGS include/gluestick/base.h version_line REGEX "define GS_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(gluestick VERSION ${version} LANGUAGES C)

option(GLUESTICK_TESTS "Build the C tests (needs cmocka)" OFF)
option(GLUESTICK_FUZZERS "Build the fuzzers (needs clang)" OFF)
option(GLUESTICK_WERROR "Treat warnings as errors" OFF)
set(GLUESTICK_SANITIZE "" CACHE STRING "Sanitizers to build with, a list such as address;undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${GLUESTICK_WERROR}>:-Werror>)
foreach(sanitizer ${GLUESTICK_SANITIZE})
  add_compile_options(-fsanitize=${sanitizer} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${sanitizer})
endforeach()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)

# The whole core with its private headers, which the bindings and the tests build on.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
add_library(gluestick_core OBJECT ${core_sources})
target_include_directories(gluestick_core PUBLIC include src)
target_compile_definitions(gluestick_core PUBLIC _GNU_SOURCE _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64)
target_compile_options(gluestick_core PRIVATE -Wconversion)
target_link_libraries(gluestick_core PUBLIC Threads::Threads Iconv::Iconv m)
# Python brings its own zlib.
if(NOT SKBUILD)
  find_package(ZLIB)
endif()
if(ZLIB_FOUND)
  target_compile_definitions(gluestick_core PRIVATE GS_HAS_ZLIB)
  target_link_libraries(gluestick_core PUBLIC ZLIB::ZLIB)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(gluestick_core PUBLIC -mpopcnt)
endif()

# The command line but for its main(), which the native binary and the Python extension each supply.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_library(gluestick_cli OBJECT ${cli_sources})
target_include_directories(gluestick_cli PUBLIC cli)
target_compile_options(gluestick_cli PRIVATE -Wconversion)
target_link_libraries(gluestick_cli PUBLIC gluestick_core)

if(SKBUILD)
  add_subdirectory(python/ext)
else()
  include(cmake/library.cmake)
endif()

if(GLUESTICK_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()

if(GLUESTICK_FUZZERS)
  add_subdirectory(fuzz)
endif()
