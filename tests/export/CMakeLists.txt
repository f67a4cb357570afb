emuprof_test(export_readers test_readers.c readers.c COMMAND LIBRARIES emuprof_sketch)
