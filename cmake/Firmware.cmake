# Cross-compiles test firmware.
#
#   emuprof_firmware(NAME SOURCES file...
#     [CPU m0|m3|m4|m4f|m33|m33f|m55|rv32]  default m4; "f" adds the FPU
#     [COMPILER gcc|clang]                  default gcc; Clang links with lld
#     [OPTIMIZE O0|Os|O2|...]               default O2
#     [LTO]
#     [BARE]                                no start-up code; the C library is still there
#     [LINKER_SCRIPT file]
#     [DEFINES name[=value]...] [INCLUDES folder...] [OPTIONS flag...] [LINK_OPTIONS flag...]
#     [EXCLUDE_FROM_ALL])
#
# The target firmware_NAME builds ${EMUPROF_FIRMWARE_DIR}/NAME.elf from C, C++ (.cpp) and assembly
# (.S), with debug information. A source is compiled once for all firmware with the same flags.

set(EMUPROF_PREBUILT_FIRMWARE "" CACHE PATH "Another build's firmware folder, to use as it is")
if(EMUPROF_PREBUILT_FIRMWARE)
  set(EMUPROF_FIRMWARE_DIR ${EMUPROF_PREBUILT_FIRMWARE})
else()
  set(EMUPROF_FIRMWARE_DIR ${PROJECT_BINARY_DIR}/firmware)
  file(MAKE_DIRECTORY ${EMUPROF_FIRMWARE_DIR}/objects)
endif()
add_custom_target(firmware ALL)
set(EMUPROF_RUNTIME_DIR ${PROJECT_SOURCE_DIR}/fixtures/runtime)

# For BARE firmware that wants the usual vector table and brings its own Reset_Handler.
set(EMUPROF_VECTORS ${EMUPROF_RUNTIME_DIR}/vectors.S)

find_program(EMUPROF_ARM_GCC arm-none-eabi-gcc REQUIRED)
find_program(EMUPROF_RISCV_GCC riscv64-unknown-elf-gcc)
find_program(EMUPROF_CLANG clang)

set(firmware_cpu_m0 -mthumb -mcpu=cortex-m0 -mfloat-abi=soft)
set(firmware_cpu_m3 -mthumb -mcpu=cortex-m3 -mfloat-abi=soft)
set(firmware_cpu_m4 -mthumb -mcpu=cortex-m4 -mfloat-abi=soft)
set(firmware_cpu_m4f -mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16)
set(firmware_cpu_m33 -mthumb -mcpu=cortex-m33 -mfloat-abi=soft)
set(firmware_cpu_m33f -mthumb -mcpu=cortex-m33 -mfloat-abi=hard -mfpu=fpv5-sp-d16)
set(firmware_cpu_m55 -mthumb -mcpu=cortex-m55 -mfloat-abi=hard)
set(firmware_cpu_rv32 -march=rv32imac -mabi=ilp32 --specs=picolibc.specs)

# The flags that show Clang the headers and libraries which GCC uses for this CPU.
function(firmware_borrow_from_gcc cpu includes_out libraries_out)
  if(NOT DEFINED CACHE{firmware_includes_${cpu}})
    set(gcc ${EMUPROF_ARM_GCC} ${firmware_cpu_${cpu}})
    execute_process(COMMAND ${gcc} -xc++ -E -Wp,-v /dev/null OUTPUT_QUIET ERROR_VARIABLE search)
    string(REGEX MATCHALL "\n /[^\n]+" folders "${search}")
    list(FILTER folders EXCLUDE REGEX "/[0-9.]+/include(-fixed)?$")
    list(TRANSFORM folders REPLACE "^\n " "-isystem")
    set(firmware_includes_${cpu} "${folders}" CACHE INTERNAL "")

    set(folders)
    foreach(library libc.a libstdc++.a libgcc.a)
      execute_process(COMMAND ${gcc} -print-file-name=${library} OUTPUT_VARIABLE path)
      get_filename_component(folder "${path}" DIRECTORY)
      list(APPEND folders -L${folder})
    endforeach()
    set(firmware_libraries_${cpu} "${folders}" CACHE INTERNAL "")
  endif()
  set(${includes_out} ${firmware_includes_${cpu}} PARENT_SCOPE)
  set(${libraries_out} ${firmware_libraries_${cpu}} PARENT_SCOPE)
endfunction()

# The start of the commands that compile and link.
function(firmware_tools cpu compiler compile_out link_out)
  if(NOT firmware_cpu_${cpu})
    message(FATAL_ERROR "emuprof_firmware: unknown CPU ${cpu}")
  elseif(compiler STREQUAL "gcc" AND cpu STREQUAL "rv32")
    set(compile ${EMUPROF_RISCV_GCC} ${firmware_cpu_rv32})
    set(link ${compile})
  elseif(compiler STREQUAL "gcc")
    set(compile ${EMUPROF_ARM_GCC} ${firmware_cpu_${cpu}})
    set(link ${compile} -nostartfiles -Wl,--no-warn-rwx-segments)
  elseif(compiler STREQUAL "clang" AND NOT cpu STREQUAL "rv32")
    firmware_borrow_from_gcc(${cpu} includes libraries)
    set(clang ${EMUPROF_CLANG} --target=arm-none-eabi ${firmware_cpu_${cpu}})
    set(compile ${clang} -fshort-enums -nostdlibinc ${includes})
    set(link ${clang} -fuse-ld=lld -nostdlib -Wl,--target2=rel ${libraries})
  else()
    message(FATAL_ERROR "emuprof_firmware: no compiler ${compiler} for ${cpu}")
  endif()
  set(${compile_out} ${compile} PARENT_SCOPE)
  set(${link_out} ${link} PARENT_SCOPE)
endfunction()

# Compiles the source with the command in ARGN, and appends the result to the caller's `objects`.
function(firmware_add_object owner source)
  get_filename_component(source ${source} ABSOLUTE)
  get_filename_component(stem ${source} NAME_WE)
  string(MD5 hash "${source};${ARGN}")
  string(SUBSTRING ${hash} 0 10 hash)
  set(object ${EMUPROF_FIRMWARE_DIR}/objects/${stem}-${hash}.o)
  if(NOT TARGET object_${hash})
    # A working folder that is the same in every build lets a compiler cache serve them all.
    add_custom_command(OUTPUT ${object}
      COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${ARGN} -MMD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source} DEPFILE ${object}.d WORKING_DIRECTORY /
      COMMENT "Cross-compiling ${stem} for ${owner}" VERBATIM)
    add_custom_target(object_${hash} DEPENDS ${object})
  endif()
  add_dependencies(firmware_${owner} object_${hash})
  set(objects ${objects} ${object} PARENT_SCOPE)
endfunction()

function(emuprof_firmware name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LTO;BARE;EXCLUDE_FROM_ALL"
    "CPU;COMPILER;OPTIMIZE;LINKER_SCRIPT" "SOURCES;DEFINES;INCLUDES;OPTIONS;LINK_OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "emuprof_firmware(${name}): bad arguments ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(EMUPROF_PREBUILT_FIRMWARE)
    add_custom_target(firmware_${name})
    return()
  endif()
  firmware_apply_defaults()

  set(elf ${EMUPROF_FIRMWARE_DIR}/${name}.elf)
  add_custom_target(firmware_${name} DEPENDS ${elf})
  if(NOT arg_EXCLUDE_FROM_ALL)
    add_dependencies(firmware firmware_${name})
  endif()

  firmware_tools(${arg_CPU} ${arg_COMPILER} compile link)
  list(APPEND compile -g -ffunction-sections -fdata-sections -I${EMUPROF_RUNTIME_DIR})
  set(flags -${arg_OPTIMIZE})
  if(arg_LTO)
    list(APPEND flags -flto)
  endif()
  list(APPEND link -g ${flags})
  if(arg_LTO AND arg_COMPILER STREQUAL "clang")
    list(TRANSFORM link REPLACE "^-O[sz]$" -O2) # the linker knows only numbered levels
  endif()
  list(TRANSFORM arg_DEFINES PREPEND -D)
  foreach(folder ${arg_INCLUDES})
    get_filename_component(folder ${folder} ABSOLUTE)
    list(APPEND flags -I${folder})
  endforeach()

  set(objects)
  set(libraries -lm -lc -lgcc)
  foreach(source ${arg_SOURCES})
    firmware_add_object(${name} ${source} ${compile} ${flags} ${arg_DEFINES} ${arg_OPTIONS})
    if(source MATCHES "\\.(cpp|cc)$")
      list(PREPEND libraries -lstdc++)
    endif()
  endforeach()

  if(arg_CPU STREQUAL "rv32")
    list(APPEND link --oslib=semihost)
    if(arg_BARE)
      list(APPEND link -nostartfiles)
    elseif(NOT arg_LINK_OPTIONS MATCHES "--crt0=")
      list(APPEND link --crt0=hosted)
    endif()
  elseif(NOT arg_BARE)
    foreach(source vectors.S startup.c system_calls.c)
      firmware_add_object(${name} ${EMUPROF_RUNTIME_DIR}/${source} ${compile} -Os)
    endforeach()
  endif()

  get_filename_component(script ${arg_LINKER_SCRIPT} ABSOLUTE)
  add_custom_command(OUTPUT ${elf}
    COMMAND ${link} -T${script} -Wl,--gc-sections ${objects} ${arg_LINK_OPTIONS}
      -Wl,--start-group ${libraries} -Wl,--end-group -o ${elf}
    DEPENDS ${objects} ${script} COMMENT "Linking firmware ${name}.elf" VERBATIM)
endfunction()

macro(firmware_apply_defaults)
  if(NOT arg_CPU)
    set(arg_CPU m4)
  endif()
  if(NOT arg_COMPILER)
    set(arg_COMPILER gcc)
  endif()
  if(NOT arg_OPTIMIZE)
    set(arg_OPTIMIZE O2)
  endif()
  if(NOT arg_LINKER_SCRIPT AND arg_CPU STREQUAL "rv32")
    set(arg_LINKER_SCRIPT ${EMUPROF_RUNTIME_DIR}/rv32.ld)
  elseif(NOT arg_LINKER_SCRIPT)
    set(arg_LINKER_SCRIPT ${EMUPROF_RUNTIME_DIR}/cortex-m.ld)
  endif()
endmacro()
