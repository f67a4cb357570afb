foreach(cpu m0 m4)
  set(reach SOURCES firmware/reach.S ${EMUPROF_VECTORS} BARE CPU ${cpu})
  emuprof_firmware(names_reach_${cpu} ${reach})
  emuprof_firmware(names_far_jump_${cpu} ${reach} DEFINES FAR_JUMP)
endforeach()
emuprof_test(reach test_reach.c LIBRARIES chains_support
  FIRMWARE names_reach_m0 names_reach_m4 names_far_jump_m0 names_far_jump_m4)
