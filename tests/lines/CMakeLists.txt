set(hash firmware/hash.c firmware/squares.c)
set(high -Wl,--defsym=__flash=0x08000000)
set(firmware)

# Builds the same code three times: with nothing at address 0, with flash there, and with RAM there.
function(lines_firmware name)
  emuprof_firmware(lines_${name} ${ARGN} LINK_OPTIONS ${high})
  emuprof_firmware(lines_${name}_flash0 ${ARGN} LINK_OPTIONS -Wl,--defsym=__flash=0)
  emuprof_firmware(lines_${name}_ram0 ${ARGN} LINK_OPTIONS ${high} -Wl,--defsym=__ram=0)
  set(firmware ${firmware} lines_${name} lines_${name}_flash0 lines_${name}_ram0 PARENT_SCOPE)
endfunction()

foreach(compiler gcc clang)
  lines_firmware(${compiler}4 SOURCES ${hash} COMPILER ${compiler} OPTIONS -gdwarf-4)
  lines_firmware(${compiler}5 SOURCES ${hash} COMPILER ${compiler} OPTIONS -gdwarf-5)
  lines_firmware(${compiler}_lto SOURCES ${hash} COMPILER ${compiler} LTO)
  lines_firmware(${compiler}_typed SOURCES firmware/ram.S ${EMUPROF_VECTORS} COMPILER ${compiler}
    BARE DEFINES TYPED)
  lines_firmware(${compiler}_untyped SOURCES firmware/ram.S ${EMUPROF_VECTORS} COMPILER ${compiler}
    BARE)
  emuprof_firmware(lines_${compiler}_cxx SOURCES firmware/shapes.cpp COMPILER ${compiler}
    OPTIONS -fno-exceptions LINK_OPTIONS ${high})
  list(APPEND firmware lines_${compiler}_cxx)
endforeach()
emuprof_firmware(lines_m0_O0 SOURCES ${hash} CPU m0 OPTIMIZE O0 OPTIONS -gdwarf-3
  LINK_OPTIONS ${high})
emuprof_firmware(lines_rv32 SOURCES ${hash} CPU rv32)
list(APPEND firmware lines_m0_O0 lines_rv32)

emuprof_test(sources test_sources.c every_address.c FIRMWARE ${firmware})
emuprof_test(source_text test_source_text.c)
emuprof_test(annotate test_annotate.c COMMAND LIBRARIES emuprof_sketch)
emuprof_test(line_counts test_line_counts.c every_address.c COMMAND FIRMWARE ${firmware})
emuprof_test(debug_problems test_debug_problems.c LIBRARIES chains_support FIRMWARE hello_m4f)
