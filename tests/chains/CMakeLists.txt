add_library(chains_support STATIC board.c outline.c)
target_link_libraries(chains_support PUBLIC emuprof_support PkgConfig::CMOCKA)
find_program(EMUPROF_ARM_STRIP arm-none-eabi-strip REQUIRED)
target_compile_definitions(chains_support PUBLIC STRIP="${EMUPROF_ARM_STRIP}")

# Siblings in a tree are in the order of their addresses.
set(in_source_order -fno-toplevel-reorder -fno-reorder-functions)

# A scenario's name may end in the CPU, the optimisation or the compiler that it needs.
file(GLOB scenarios CONFIGURE_DEPENDS firmware/scenarios/*)
set(names)
foreach(source ${scenarios})
  get_filename_component(name ${source} NAME_WE)
  set(options INCLUDES firmware SOURCES ${source})
  if(name MATCHES "_rv32$")
    list(APPEND options BARE)
  elseif(source MATCHES "\\.S$")
    list(APPEND options ${EMUPROF_VECTORS} BARE)
  endif()
  if(name MATCHES "_(m0|m33|rv32)$")
    list(APPEND options CPU ${CMAKE_MATCH_1})
  elseif(name MATCHES "_(O0|Os)$")
    list(APPEND options OPTIMIZE ${CMAKE_MATCH_1})
  endif()
  if(name MATCHES "_clang$")
    list(APPEND options COMPILER clang)
  else()
    list(APPEND options OPTIONS ${in_source_order})
  endif()
  emuprof_firmware(chains_${name} ${options})
  list(APPEND names chains_${name})
endforeach()
emuprof_test(scenarios test_scenarios.c FIRMWARE ${names} LIBRARIES chains_support)

# Without IT blocks, in which Unicorn 2.0 loses its place when a slice ends.
emuprof_firmware(chains_scheduler SOURCES firmware/scheduler.c
  OPTIONS ${in_source_order} -fno-if-conversion -fno-if-conversion2)
emuprof_firmware(chains_restarts SOURCES firmware/scenarios/threads_many_restarts.c
  INCLUDES firmware DEFINES STARTS=10000 OPTIONS ${in_source_order})
emuprof_test(scheduler test_scheduler.c FIRMWARE chains_scheduler chains_restarts COMMAND
  LIBRARIES chains_support)

foreach(level O0 Os O2)
  emuprof_workload(duktape OPTIMIZE ${level})
endforeach()
emuprof_test(folding test_folding.c LIBRARIES chains_support
  FIRMWARE duktape_m4_O2 chains_scheduler chains_threads_trampoline)
emuprof_test(stripped test_stripped.c LIBRARIES chains_support
  FIRMWARE duktape_m4_O0 duktape_m4_Os duktape_m4_O2)

if(NOT EMUPROF_HAVE_LIBDW IN_LIST emuprof_features)
  emuprof_skipped_test(unwinder "it needs libdw")
  return()
endif()

# Flash moves away from address 0, where the frame information of discarded code piles up.
set(flavour_O0 OPTIMIZE O0)
set(flavour_lto LTO)
set(flavour_clang COMPILER clang)
set(flavour_both COMPILER clang LTO)
set(flavour_outlined COMPILER clang OPTIMIZE Oz)
set(flavour_m0 CPU m0 OPTIMIZE Os)
set(flavour_rv32 CPU rv32)
set(names)
foreach(name duktape_O0 duktape_O2 duktape_lto duktape_clang duktape_both image_O2 image_lto
    image_clang image_both image_outlined image_m0 image_rv32 printf_m0 recursion_m0 recursion_rv32
    cxx_O2 alloca_O0 alloca_O2 alloca_clang alloca_m0 alloca_rv32)
  string(REGEX MATCH "(.*)_(.*)" name ${name})
  set(options ${flavour_${CMAKE_MATCH_2}})
  if(NOT CMAKE_MATCH_2 STREQUAL "rv32")
    list(APPEND options LINK_OPTIONS -Wl,--defsym=__flash=0x100000)
  endif()
  if(CMAKE_MATCH_1 STREQUAL "alloca")
    emuprof_firmware(chains_${name} SOURCES firmware/alloca.c ${options})
  else()
    emuprof_workload(${CMAKE_MATCH_1} NAME chains_${name} ${options})
  endif()
  list(APPEND names chains_${name})
endforeach()
emuprof_test(unwinder test_unwinder.c unwinder.c FIRMWARE ${names} LIBRARIES chains_support)
