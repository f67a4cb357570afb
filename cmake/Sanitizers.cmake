# ASan and UBSan for everything built after this, and with Clang also libFuzzer's coverage.
add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=address,undefined)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  set(EMUPROF_HAS_LIBFUZZER ON)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
