set(builds)
foreach(build gcc_m0_O0 gcc_m0_Os gcc_m4_O0 gcc_m4_Os gcc_m4f_O2 clang_m0_O2 clang_m4_O0
    clang_m4f_O2 gcc_rv32_O0 gcc_rv32_O2)
  string(REPLACE "_" ";" parts ${build})
  list(POP_FRONT parts compiler cpu level)
  emuprof_firmware(idle_${build} SOURCES firmware/loops.c COMPILER ${compiler} CPU ${cpu}
    OPTIMIZE ${level})
  list(APPEND builds idle_${build})
endforeach()
emuprof_test(idle_loops test_loops.c FIRMWARE ${builds})
emuprof_test(idle_passes test_passes.c)
