emuprof_test(mutation test_mutation.c recipe.c build.c truth.c COMMAND)
target_compile_definitions(test_mutation PRIVATE
  ARM_GCC="${EMUPROF_ARM_GCC}" RISCV_GCC="${EMUPROF_RISCV_GCC}" CLANG="${EMUPROF_CLANG}")

# Each pair runs the command several times, which sanitizers make slow.
if(EMUPROF_SANITIZE)
  target_compile_definitions(test_mutation PRIVATE SAMPLE_PAIRS=16)
else()
  target_compile_definitions(test_mutation PRIVATE SAMPLE_PAIRS=64)
endif()
