add_library(emuprof_host_tests STATIC outcome.c way.c scene.c)
target_link_libraries(emuprof_host_tests PUBLIC emuprof_support PkgConfig::CMOCKA)

emuprof_firmware(host_nonsecure SOURCES firmware/nonsecure.S BARE
  LINK_OPTIONS -Wl,--entry=Reset_Handler_NS)
foreach(level O2 Os)
  emuprof_firmware(host_habits_${level} BARE CPU m33 OPTIMIZE ${level}
    SOURCES firmware/habits.c firmware/habits_asm.S ${EMUPROF_VECTORS})
endforeach()
emuprof_test(host_habits test_habits.c board.c log.c LIBRARIES emuprof_host_tests
  FIRMWARE host_habits_O2 host_habits_Os host_nonsecure)

emuprof_firmware(host_scenes SOURCES firmware/scenes.S ${EMUPROF_VECTORS} BARE)
foreach(test runs stops changes)
  emuprof_test(host_${test} test_${test}.c LIBRARIES emuprof_host_tests
    FIRMWARE host_scenes host_nonsecure)
endforeach()
