foreach(name calls traps threads)
  emuprof_firmware(rv32_${name} SOURCES firmware/${name}.S CPU rv32 BARE)
endforeach()
emuprof_firmware(rv32_millicode SOURCES firmware/millicode.c CPU rv32 OPTIMIZE Os
  OPTIONS -msave-restore -fno-toplevel-reorder)
emuprof_test(rv32_chains test_chains.c COMMAND LIBRARIES chains_support emuprof_outcome
  FIRMWARE rv32_calls rv32_traps rv32_threads rv32_millicode hello_m4f)
