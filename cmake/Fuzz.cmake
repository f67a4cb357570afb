# emuprof_fuzz(NAME SOURCE... [SEEDS file-or-folder...] [FIRMWARE name...] [DICTIONARY file]
#              [MAX_LENGTH bytes] [RUNS n] [LIBRARIES library...])
#
# Builds fuzz_NAME from a source that defines LLVMFuzzerTestOneInput (see fuzz/fuzz.h). The files
# and the firmware are its seeds. With Clang and EMUPROF_SANITIZE, the test of that name is a seeded
# libFuzzer run of RUNS inputs, which scripts/fuzz makes long. Otherwise it only replays the seeds.

function(emuprof_fuzz name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DICTIONARY;MAX_LENGTH;RUNS" "SEEDS;FIRMWARE;LIBRARIES")
  set(program fuzz_${name})
  add_executable(${program} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES} emuprof_fuzz)

  set(seeds)
  foreach(seed ${arg_SEEDS})
    get_filename_component(seed ${seed} ABSOLUTE)
    if(IS_DIRECTORY ${seed})
      file(GLOB seed CONFIGURE_DEPENDS ${seed}/*)
    endif()
    list(APPEND seeds ${seed})
  endforeach()
  foreach(firmware ${arg_FIRMWARE})
    add_dependencies(${program} firmware_${firmware})
    list(APPEND seeds ${EMUPROF_FIRMWARE_DIR}/${firmware}.elf)
  endforeach()

  if(EMUPROF_HAS_LIBFUZZER)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
    list(JOIN seeds "," seeds)
    set(options -timeout=20 -seed_inputs=${seeds} -artifact_prefix=${PROJECT_BINARY_DIR}/${program}-)
    if(arg_DICTIONARY)
      get_filename_component(dictionary ${arg_DICTIONARY} ABSOLUTE)
      list(APPEND options -dict=${dictionary})
    endif()
    if(arg_MAX_LENGTH)
      list(APPEND options -max_len=${arg_MAX_LENGTH})
    endif()
    if(NOT arg_RUNS)
      set(arg_RUNS 5000)
    endif()
    add_test(NAME ${program} COMMAND ${program} ${options} -seed=1 -runs=${arg_RUNS} -verbosity=0)

    list(JOIN options "\n" lines)
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/fuzz/${name}.arguments
      CONTENT "$<TARGET_FILE:${program}>\n${lines}\n")
  else()
    target_link_libraries(${program} PRIVATE emuprof_replay)
    add_test(NAME ${program} COMMAND ${program} ${seeds})
  endif()
  set_tests_properties(${program} PROPERTIES LABELS fuzz TIMEOUT 900)
endfunction()
