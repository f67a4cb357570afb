add_library(emuprof_comparison STATIC comparison.c)
target_link_libraries(emuprof_comparison PUBLIC emuprof_sketch emuprof_support)

foreach(name blame budget gate merge properties rules stem)
  emuprof_test(diff_${name} test_${name}.c LIBRARIES emuprof_comparison)
endforeach()
emuprof_test(diff_command test_command.c COMMAND LIBRARIES emuprof_comparison)
emuprof_fuzz(budget fuzz_budget.c SEEDS budgets LIBRARIES emuprof_comparison)

add_executable(bench_diff bench.c)
target_link_libraries(bench_diff PRIVATE emuprof_sketch emuprof_support)
add_dependencies(bench_diff emuprof_command)
