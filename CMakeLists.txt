cmake_minimum_required(VERSION 3.20)
project(emuprof VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(EMUPROF_DEPS REQUIRED IMPORTED_TARGET unicorn libelf jansson zlib libdw capstone)

add_library(emuprof_settings INTERFACE)
target_include_directories(emuprof_settings INTERFACE include src)
target_compile_features(emuprof_settings INTERFACE c_std_11)
target_compile_definitions(emuprof_settings INTERFACE _XOPEN_SOURCE=700
  EMUPROF_VERSION="${PROJECT_VERSION}" EMUPROF_HAVE_LIBDW EMUPROF_HAVE_LIBIBERTY EMUPROF_HAVE_CAPSTONE)
target_compile_options(emuprof_settings INTERFACE -Wall -Wextra -Wshadow -Wstrict-prototypes)
target_link_libraries(emuprof_settings INTERFACE PkgConfig::EMUPROF_DEPS iberty Threads::Threads m)

file(GLOB library_sources CONFIGURE_DEPENDS src/api/*.c src/base/*.c src/capture/*.c src/image/*.c
  src/isa/*.c src/profile/*.c src/record/*.c src/report/*.c)
file(GLOB tool_sources CONFIGURE_DEPENDS src/machine/*.c src/diff/*.c src/whatif/*.c)
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)

# Everything but the command line, with its insides visible, for the command and the tests.
add_library(emuprof_internal STATIC ${library_sources} ${tool_sources})
target_link_libraries(emuprof_internal PUBLIC emuprof_settings)

# Defines emuprof_embed_web(TARGET).
include(cmake/EmbedWeb.cmake OPTIONAL RESULT_VARIABLE has_web)
if(has_web)
  emuprof_embed_web(emuprof_internal)
endif()

if(command_sources)
  add_executable(emuprof_command ${command_sources})
  set_target_properties(emuprof_command PROPERTIES OUTPUT_NAME emuprof)
  target_link_libraries(emuprof_command PRIVATE emuprof_internal)
endif()

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
