if(NOT EMUPROF_INSTALL)
  emuprof_skipped_test(package "it needs EMUPROF_INSTALL")
  return()
endif()

emuprof_test(package test_package.c FIRMWARE count_m4 COMMAND)
add_dependencies(test_package emuprof_shared emuprof_static)
list(GET emuprof_unicorn_LINK_LIBRARIES 0 unicorn_library)
target_compile_definitions(test_package PRIVATE
  BUILD_DIR="${PROJECT_BINARY_DIR}"
  LIBRARY_DIR="${CMAKE_INSTALL_LIBDIR}"
  UNICORN_LIBRARY="${unicorn_library}"
  UNICORN_HEADERS="${emuprof_unicorn_INCLUDEDIR}/unicorn")
