# ASan and UBSan for everything built after this, and with Clang also libFuzzer's coverage.
add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=address,undefined)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  set(EMUPROF_HAS_LIBFUZZER ON)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
  # These parse no file, and tracing their comparisons slows every test that emulates.
  file(GLOB hot_sources src/capture/*.c src/record/*.c src/machine/*.c)
  set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
