add_library(chains_support STATIC board.c outline.c)
target_link_libraries(chains_support PUBLIC emuprof_support PkgConfig::CMOCKA)
find_program(EMUPROF_ARM_STRIP arm-none-eabi-strip REQUIRED)
target_compile_definitions(chains_support PUBLIC STRIP="${EMUPROF_ARM_STRIP}")

# Siblings in a tree are in the order of their addresses.
set(in_source_order -fno-toplevel-reorder -fno-reorder-functions)

# A scenario's name may end in the CPU that it needs.
file(GLOB scenarios CONFIGURE_DEPENDS firmware/scenarios/*)
set(names)
foreach(source ${scenarios})
  get_filename_component(name ${source} NAME_WE)
  set(options OPTIONS ${in_source_order} INCLUDES firmware
    SOURCES ${source})
  if(source MATCHES "\\.S$")
    list(APPEND options ${EMUPROF_VECTORS} BARE)
  endif()
  if(name MATCHES "_(m0|m33)$")
    list(APPEND options CPU ${CMAKE_MATCH_1})
  endif()
  emuprof_firmware(chains_${name} ${options})
  list(APPEND names chains_${name})
endforeach()
emuprof_test(scenarios test_scenarios.c FIRMWARE ${names} LIBRARIES chains_support)
