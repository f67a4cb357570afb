emuprof_test(export_readers test_readers.c readers.c COMMAND LIBRARIES emuprof_sketch)
emuprof_test(export_firmware test_firmware.c readers.c COMMAND FIRMWARE demo)
