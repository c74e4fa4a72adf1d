# Builds etl.c against an installed gluestick: cmake -S examples -B build/example -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(etl LANGUAGES C)

find_package(gluestick REQUIRED)
add_executable(etl etl.c)
target_link_libraries(etl PRIVATE gluestick::gluestick)
if(TARGET gluestick::parquet)
  target_link_libraries(etl PRIVATE gluestick::parquet)
  target_compile_definitions(etl PRIVATE WITH_PARQUET)
endif()
