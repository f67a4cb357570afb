# The programs in fixtures/workloads, which the suites and the benchmark share.
#
#   emuprof_workload(KIND [CPU ..] [COMPILER ..] [OPTIMIZE ..] [LTO] [ROUNDS n] [TICK_PERIOD n]
#     [NAME name [LINK_OPTIONS flag...]] [EXCLUDE_FROM_ALL])
#
# Defines the firmware KIND_CPU_OPTIMIZE[_clang][_lto][_xROUNDS][_tTICK_PERIOD], such as
# duktape_m4_O2, unless a suite already has, and sets `workload` to that name. One round is short
# enough for QEMU to trace. TICK_PERIOD starts SysTick. It and ROUNDS cost only a link; a host can
# also write the words `workload_rounds` and `workload_tick_period` before it runs.

set(EMUPROF_WORKLOAD_DIR ${PROJECT_SOURCE_DIR}/fixtures/workloads)

function(emuprof_workload kind)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LTO;EXCLUDE_FROM_ALL"
    "CPU;COMPILER;OPTIMIZE;ROUNDS;TICK_PERIOD;NAME" "LINK_OPTIONS")
  firmware_apply_defaults()
  set(name ${kind}_${arg_CPU}_${arg_OPTIMIZE})
  set(options CPU ${arg_CPU} COMPILER ${arg_COMPILER} OPTIMIZE ${arg_OPTIMIZE})
  if(arg_COMPILER STREQUAL "clang")
    string(APPEND name _clang)
  endif()
  if(arg_LTO)
    string(APPEND name _lto)
    list(APPEND options LTO)
  endif()
  if(arg_ROUNDS)
    string(APPEND name _x${arg_ROUNDS})
  else()
    set(arg_ROUNDS 1)
  endif()
  if(arg_TICK_PERIOD)
    string(APPEND name _t${arg_TICK_PERIOD})
  else()
    set(arg_TICK_PERIOD 0)
  endif()
  if(arg_NAME)
    set(name ${arg_NAME})
  endif()
  set(workload ${name} PARENT_SCOPE)

  if(NOT TARGET firmware_${name})
    file(GLOB sources ${EMUPROF_WORKLOAD_DIR}/${kind}.*)
    if(NOT sources)
      message(FATAL_ERROR "emuprof_workload: no workload ${kind}")
    elseif(kind STREQUAL "duktape")
      find_path(EMUPROF_DUKTAPE_DIR duktape.c PATH_SUFFIXES share/duktape
        PATHS ${CMAKE_SYSTEM_PREFIX_PATH} REQUIRED)
      list(APPEND sources ${EMUPROF_DUKTAPE_DIR}/duktape.c)
      list(APPEND options INCLUDES ${EMUPROF_DUKTAPE_DIR})
    elseif(kind STREQUAL "image")
      find_path(EMUPROF_STB_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
      list(APPEND options INCLUDES ${EMUPROF_STB_DIR})
    endif()
    emuprof_firmware(${name} SOURCES ${sources} ${EMUPROF_WORKLOAD_DIR}/main.c ${options}
      LINK_OPTIONS ${arg_LINK_OPTIONS} -Wl,--defsym=default_rounds=${arg_ROUNDS}
        -Wl,--defsym=default_tick_period=${arg_TICK_PERIOD} EXCLUDE_FROM_ALL)
  endif()
  if(NOT arg_EXCLUDE_FROM_ALL)
    add_dependencies(firmware firmware_${name})
  endif()
endfunction()
