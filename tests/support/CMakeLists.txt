file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/test_[^/]*$")
add_library(emuprof_support STATIC ${sources})
target_include_directories(emuprof_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(emuprof_support PUBLIC
  FIRMWARE_DIR="${EMUPROF_FIRMWARE_DIR}"
  PROJECT_DIR="${PROJECT_SOURCE_DIR}"
  EMUPROF_COMMAND="${PROJECT_BINARY_DIR}/emuprof")
target_link_libraries(emuprof_support PUBLIC emuprof_internal)

emuprof_firmware(hello_m0 SOURCES firmware/hello.c CPU m0 OPTIMIZE O0)
emuprof_firmware(hello_m4f SOURCES firmware/hello.c CPU m4f)
emuprof_firmware(hello_lto SOURCES firmware/hello.c LTO)
emuprof_firmware(hello_clang SOURCES firmware/hello.c COMPILER clang OPTIMIZE Os LTO)
emuprof_firmware(hello_rv32 SOURCES firmware/hello.c CPU rv32)
emuprof_firmware(throw_gcc SOURCES firmware/throw.cpp)
emuprof_firmware(throw_clang SOURCES firmware/throw.cpp COMPILER clang)
emuprof_firmware(count_m4 SOURCES firmware/count.S ${EMUPROF_VECTORS} BARE)
emuprof_firmware(count_rv32 SOURCES firmware/count.S CPU rv32 BARE)
emuprof_test(runtime test_runtime.c FIRMWARE hello_m0 hello_m4f hello_lto hello_clang hello_rv32
  throw_gcc throw_clang count_m4 count_rv32)
