emuprof_test(mutation test_mutation.c recipe.c build.c truth.c COMMAND)
target_compile_definitions(test_mutation PRIVATE
  ARM_GCC="${EMUPROF_ARM_GCC}" RISCV_GCC="${EMUPROF_RISCV_GCC}" CLANG="${EMUPROF_CLANG}")
