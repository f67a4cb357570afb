add_library(emuprof_host_tests STATIC outcome.c way.c scene.c)
target_link_libraries(emuprof_host_tests PUBLIC emuprof_support PkgConfig::CMOCKA)

emuprof_firmware(host_nonsecure SOURCES firmware/nonsecure.S BARE
  LINK_OPTIONS -Wl,--entry=Reset_Handler_NS)
emuprof_firmware(host_elsewhere SOURCES firmware/nonsecure.S BARE
  LINK_OPTIONS -Wl,--entry=Reset_Handler_NS -Wl,--section-start=.text=0x200000)
foreach(level O2 Os)
  emuprof_firmware(host_habits_${level} BARE CPU m33 OPTIMIZE ${level}
    SOURCES firmware/habits.c firmware/habits_asm.S ${EMUPROF_VECTORS})
endforeach()
emuprof_test(host_habits test_habits.c board.c log.c LIBRARIES emuprof_host_tests
  FIRMWARE host_habits_O2 host_habits_Os host_nonsecure)

emuprof_firmware(host_scenes SOURCES firmware/scenes.S ${EMUPROF_VECTORS} BARE)
foreach(test runs stops changes settings cores wall calls engines)
  emuprof_test(host_${test} test_${test}.c LIBRARIES emuprof_host_tests
    FIRMWARE host_scenes host_nonsecure host_elsewhere)
endforeach()
add_dependencies(test_host_wall firmware_count_m4)
set_tests_properties(host_wall PROPERTIES RUN_SERIAL ON) # its sampler needs a free core

foreach(build 0 1)
  emuprof_firmware(host_build_${build} SOURCES firmware/build.c DEFINES BUILD=${build})
endforeach()
emuprof_test(host_mistakes test_mistakes.c LIBRARIES emuprof_host_tests
  FIRMWARE host_scenes host_build_0 host_build_1)

# Copies the block of docs/embedding.md that begins with a comment naming this file.
function(extract_example name copy)
  set(page ${PROJECT_SOURCE_DIR}/docs/embedding.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} text)
  string(REGEX MATCH "/\\* ${name}[^`]*" code "${text}")
  file(GENERATE OUTPUT ${copy} CONTENT "${code}")
endfunction()

set(examples ${CMAKE_CURRENT_BINARY_DIR}/examples)
extract_example(host.c ${examples}/host.c)
extract_example(ra8_profile.c ${examples}/ra8_profile.inc)
add_executable(example_host ${examples}/host.c)
target_link_libraries(example_host PRIVATE emuprof::emuprof)

emuprof_test(host_embedding test_embedding.c LIBRARIES emuprof_host_tests
  FIRMWARE host_scenes host_elsewhere)
add_dependencies(test_host_embedding example_host)
target_include_directories(test_host_embedding SYSTEM PRIVATE ${examples})
target_compile_definitions(test_host_embedding PRIVATE
  EXAMPLE_HOST="$<TARGET_FILE:example_host>" RA8_GLUE="${examples}/ra8_profile.inc")
emuprof_test(speed_ups test_speed_ups.c)
