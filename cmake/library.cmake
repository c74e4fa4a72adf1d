# libgluestick for C programs: it exports the public header's functions alone.
include(GNUInstallDirs)

add_library(gluestick SHARED)
target_link_libraries(gluestick PRIVATE gluestick_core)
target_include_directories(gluestick INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(gluestick PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

install(TARGETS gluestick)
install(DIRECTORY include/ TYPE INCLUDE)
