add_library(emuprof_tiny_elf STATIC tiny_elf.c)
target_link_libraries(emuprof_tiny_elf PUBLIC emuprof_support PkgConfig::CMOCKA)

emuprof_firmware(image_messy_gcc SOURCES firmware/messy.S ${EMUPROF_VECTORS} BARE)
emuprof_firmware(image_messy_clang SOURCES firmware/messy.S ${EMUPROF_VECTORS} BARE COMPILER clang)
emuprof_firmware(image_messy_rv32 SOURCES firmware/messy.S CPU rv32 BARE)

set(tasks firmware/port.c firmware/tasks.c)
emuprof_firmware(image_tasks_gcc SOURCES ${tasks})
emuprof_firmware(image_tasks_dwarf2 SOURCES ${tasks} OPTIONS -gdwarf-2 -gstrict-dwarf)
emuprof_firmware(image_tasks_types SOURCES ${tasks} OPTIONS -gdwarf-4 -fdebug-types-section)
emuprof_firmware(image_tasks_lto SOURCES ${tasks} LTO)
emuprof_firmware(image_tasks_clang SOURCES ${tasks} COMPILER clang)

function(image_test name)
  emuprof_test(${name} test_${name}.c LIBRARIES emuprof_tiny_elf ${ARGN})
endfunction()

image_test(image_functions FIRMWARE image_messy_gcc image_messy_clang image_messy_rv32 lines_gcc5)
image_test(image_identify FIRMWARE lines_gcc5)
image_test(image_vectors FIRMWARE lines_gcc5)
image_test(image_members FIRMWARE image_tasks_gcc image_tasks_dwarf2 image_tasks_types
  image_tasks_lto image_tasks_clang)
image_test(image_names)
image_test(labels FIRMWARE lines_gcc5)

set(seed SOURCES firmware/seed.cpp BARE OPTIONS -fno-exceptions -fno-unwind-tables)
set(small LINK_OPTIONS -Wl,-n -Wl,--defsym=__flash=0x8000)
emuprof_firmware(image_seed_gcc ${seed} ${small} -Wl,--defsym=__ram=0)
emuprof_firmware(image_seed_lto ${seed} -gdwarf-4 LTO ${small})
emuprof_firmware(image_seed_packed ${seed} ${small} -Wl,--compress-debug-sections=zlib)
emuprof_firmware(image_seed_clang ${seed} COMPILER clang ${small})
emuprof_fuzz(image fuzz_image.c MAX_LENGTH 16384
  FIRMWARE image_seed_gcc image_seed_lto image_seed_packed image_seed_clang image_messy_rv32)
emuprof_fuzz(labels fuzz_labels.c MAX_LENGTH 1024 SEEDS labels)
