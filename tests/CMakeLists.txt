pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# emuprof_test(NAME SOURCE...) builds a cmocka program as test_NAME and runs it as NAME.
function(emuprof_test name)
  add_executable(test_${name} ${ARGN})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE emuprof_internal PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
