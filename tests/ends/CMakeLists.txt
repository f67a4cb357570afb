set(timer ${PROJECT_SOURCE_DIR}/tests/machine/firmware)

set(settling)
foreach(cpu m0 m4 rv32)
  emuprof_firmware(ends_progress_${cpu} SOURCES firmware/progress.c CPU ${cpu} INCLUDES ${timer}
    OPTIONS -fno-builtin)
  list(APPEND settling ends_progress_${cpu})
endforeach()
emuprof_firmware(ends_progress_O0 SOURCES firmware/progress.c OPTIMIZE O0 INCLUDES ${timer})
emuprof_test(ends_settling test_settling.c COMMAND LIBRARIES emuprof_outcome
  FIRMWARE ${settling} ends_progress_O0)

emuprof_firmware(ends_parks_m4 SOURCES firmware/parks.c)
emuprof_firmware(ends_parks_m0 SOURCES firmware/parks.c CPU m0 OPTIMIZE O0)
emuprof_firmware(ends_parks_clang SOURCES firmware/parks.c COMPILER clang OPTIMIZE Os)
emuprof_firmware(ends_parks_rv32 SOURCES firmware/parks.c CPU rv32)
emuprof_firmware(ends_finishes SOURCES firmware/finishes.c)
emuprof_firmware(ends_finishes_O0 SOURCES firmware/finishes.c OPTIMIZE O0)
emuprof_test(ends_failures test_failures.c COMMAND LIBRARIES emuprof_outcome
  FIRMWARE ends_parks_m4 ends_parks_m0 ends_parks_clang ends_parks_rv32 ends_finishes
    ends_finishes_O0)

emuprof_test(ends_hosts test_hosts.c FIRMWARE ends_parks_m4)
emuprof_test(ends_skipped_waits test_skipped_waits.c
  FIRMWARE ends_progress_m4 ends_progress_O0 ends_progress_rv32)
