add_library(emuprof_host_tests STATIC outcome.c way.c log.c)
target_link_libraries(emuprof_host_tests PUBLIC emuprof_support)

emuprof_firmware(host_nonsecure SOURCES firmware/nonsecure.S BARE
  LINK_OPTIONS -Wl,--entry=Reset_Handler_NS)
foreach(level O2 Os)
  emuprof_firmware(host_habits_${level} BARE CPU m33 OPTIMIZE ${level}
    SOURCES firmware/habits.c firmware/habits_asm.S ${EMUPROF_VECTORS})
endforeach()
emuprof_test(host_habits test_habits.c board.c LIBRARIES emuprof_host_tests
  FIRMWARE host_habits_O2 host_habits_Os host_nonsecure)
