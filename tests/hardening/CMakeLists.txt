emuprof_firmware(hardening_arena_m4 SOURCES firmware/arena.S ${EMUPROF_VECTORS} BARE)
emuprof_firmware(hardening_arena_rv32 SOURCES firmware/arena.S CPU rv32 BARE)
emuprof_test(random_firmware test_random_firmware.c
  FIRMWARE hardening_arena_m4 hardening_arena_rv32 COMMAND)

emuprof_test(output_faults test_output_faults.c FIRMWARE demo hello_m4f COMMAND)
emuprof_test(profile_limits test_profile_limits.c)

# Replacing malloc for the libraries too takes glibc.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_library(starving_malloc OBJECT starving_malloc.c)
  target_include_directories(starving_malloc PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
  add_executable(starved_command $<TARGET_OBJECTS:emuprof_cli>)
  add_executable(starved_host starved_host.c)
  target_link_libraries(starved_command PRIVATE starving_malloc emuprof_internal)
  target_link_libraries(starved_host PRIVATE starving_malloc emuprof_support)

  emuprof_firmware(hardening_tiny SOURCES firmware/tiny.cpp ${EMUPROF_VECTORS} BARE
    OPTIONS -fno-exceptions)
  emuprof_test(allocation_faults test_allocation_faults.c FIRMWARE hardening_tiny)
  add_dependencies(test_allocation_faults starved_command starved_host)
  target_compile_definitions(test_allocation_faults PRIVATE
    STARVED_COMMAND="$<TARGET_FILE:starved_command>" STARVED_HOST="$<TARGET_FILE:starved_host>")
  if(EMUPROF_SANITIZE)
    # Each start is slow here, and leaks matter only in the library.
    target_compile_definitions(test_allocation_faults PRIVATE DEFAULT_JOBS="library")
  else()
    target_compile_definitions(test_allocation_faults PRIVATE DEFAULT_JOBS="*")
    add_test(NAME allocation_faults_every COMMAND test_allocation_faults library)
    set_tests_properties(allocation_faults_every PROPERTIES
      ENVIRONMENT STARVE_EVERY=1 LABELS hardening TIMEOUT 900)
  endif()
endif()
