foreach(name csv text)
  emuprof_test(report_${name} test_${name}.c printed.c LIBRARIES emuprof_sketch)
endforeach()
emuprof_test(report_command test_command.c COMMAND FIRMWARE demo)
emuprof_test(report_outputs test_outputs.c LIBRARIES emuprof_sketch)

find_file(EMUPROF_FLAMEGRAPH flamegraph.pl PATHS /usr/share/perl5/Devel/NYTProf)
emuprof_test(report_stacks test_stacks.c LIBRARIES emuprof_sketch)
target_compile_definitions(test_report_stacks PRIVATE FLAMEGRAPH="${EMUPROF_FLAMEGRAPH}")

add_executable(bench_reports EXCLUDE_FROM_ALL bench_reports.c)
target_link_libraries(bench_reports PRIVATE emuprof_sketch)
emuprof_test(report_document test_document.c)
