pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
include(${PROJECT_SOURCE_DIR}/cmake/Fuzz.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Workloads.cmake)

# emuprof_test(NAME SOURCE... [FIRMWARE name...] [COMMAND] [LIBRARIES library...])
#
# Builds a cmocka program as test_NAME and runs it as NAME, labelled with its folder's name. The
# firmware, and with COMMAND the emuprof command, are built with it.
function(emuprof_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "COMMAND" "" "FIRMWARE;LIBRARIES")
  add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE ${arg_LIBRARIES} emuprof_support PkgConfig::CMOCKA)
  foreach(firmware ${arg_FIRMWARE})
    add_dependencies(test_${name} firmware_${firmware})
  endforeach()
  if(arg_COMMAND)
    add_dependencies(test_${name} emuprof_command)
  endif()
  add_test(NAME ${name} COMMAND test_${name})
  get_filename_component(suite ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set_tests_properties(${name} PROPERTIES LABELS ${suite} TIMEOUT 900)
endfunction()

# In place of a test that this machine cannot run, so that CTest lists it as skipped.
function(emuprof_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
