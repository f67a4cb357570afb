set(workloads)
foreach(kind duktape image softfloat sort crypto recursion printf dsp cxx leaf indirect deep crowd
    megabyte syscalls threads)
  emuprof_workload(${kind})
  list(APPEND workloads firmware_${workload})
endforeach()
foreach(kind image softfloat sort crypto recursion printf dsp)
  emuprof_workload(${kind} CPU rv32)
  list(APPEND workloads firmware_${workload})
endforeach()
foreach(functions 2000 20000)
  emuprof_firmware(bench_wide_${functions} SOURCES firmware/wide.S DEFINES FUNCTIONS=${functions})
  list(APPEND workloads firmware_bench_wide_${functions})
endforeach()

add_executable(bench main.c baseline.c commands.c counter.c footprint.c measure.c overhead.c turns.c)
target_link_libraries(bench PRIVATE emuprof_support)
target_compile_definitions(bench PRIVATE BENCH_DIFF="$<TARGET_FILE:bench_diff>")
add_dependencies(bench emuprof_command bench_diff firmware_demo ${workloads})

# Times are not judged here. This keeps the benchmark running, and its variants agreeing.
add_test(NAME bench COMMAND bench --repeat 1 --scale 0.002 sort)
set_tests_properties(bench PROPERTIES
  LABELS bench TIMEOUT 900 FAIL_REGULAR_EXPRESSION "results differ")
