emuprof_firmware(rewriter_m4 SOURCES firmware/rewriter.c)
emuprof_firmware(rewriter_rv32 SOURCES firmware/rewriter.c CPU rv32)

emuprof_test(fast_stores_engine test_engine.c)
emuprof_test(fast_stores_profiles test_profiles.c COMMAND
  FIRMWARE rewriter_m4 rewriter_rv32 hello_m0)
set_tests_properties(fast_stores_engine fast_stores_profiles PROPERTIES SKIP_RETURN_CODE 77)
