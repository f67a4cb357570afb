add_library(emuprof_outcome STATIC outcome.c)
target_link_libraries(emuprof_outcome PUBLIC emuprof_support PkgConfig::CMOCKA)

emuprof_test(machine_devices test_devices.c)

foreach(cpu m4 rv32)
  emuprof_firmware(machine_stops_${cpu} SOURCES firmware/stops.c CPU ${cpu})
  emuprof_firmware(machine_timers_${cpu} SOURCES firmware/timers.c CPU ${cpu})
endforeach()
emuprof_firmware(machine_stops_m33 SOURCES firmware/stops.c CPU m33
  LINK_OPTIONS -Wl,--defsym=__flash=0x08004000,--defsym=__ram=0x24000000)
emuprof_firmware(machine_bootloader SOURCES firmware/bootloader.c CPU m33
  LINK_OPTIONS -Wl,--defsym=__flash=0x08000000)
emuprof_test(machine_stops test_stops.c COMMAND LIBRARIES emuprof_outcome
  FIRMWARE machine_stops_m4 machine_stops_m33 machine_stops_rv32 machine_bootloader)

emuprof_firmware(machine_timers_moved SOURCES firmware/timers.c
  LINK_OPTIONS -Wl,--section-start=.text=0x1234)
emuprof_test(machine_timers test_timers.c COMMAND LIBRARIES emuprof_outcome
  FIRMWARE machine_timers_m4 machine_timers_moved machine_timers_rv32)

foreach(cpu m4 m4f m33f)
  emuprof_firmware(machine_exceptions_${cpu} SOURCES firmware/exceptions.c CPU ${cpu})
endforeach()
emuprof_firmware(machine_traps SOURCES firmware/traps.c CPU rv32)
emuprof_firmware(machine_secure SOURCES firmware/secure.c CPU m33 OPTIONS -mcmse
  LINK_OPTIONS -mcmse -Wl,--section-start=.gnu.sgstubs=0x180000)
emuprof_firmware(machine_non_secure SOURCES firmware/non_secure.c ${EMUPROF_VECTORS} CPU m33 BARE
  LINK_OPTIONS -Wl,--defsym=__flash=0x200000,--defsym=__ram=0x30000000)
emuprof_test(machine_exceptions test_exceptions.c COMMAND LIBRARIES emuprof_outcome
  FIRMWARE machine_exceptions_m4 machine_exceptions_m4f machine_exceptions_m33f machine_traps
    machine_secure machine_non_secure)

emuprof_test(machine_command test_command.c COMMAND LIBRARIES emuprof_outcome
  FIRMWARE machine_stops_m4 machine_stops_rv32 demo)
target_compile_definitions(test_machine_command PRIVATE
  ARM_GCC="${EMUPROF_ARM_GCC}" RISCV_GCC="${EMUPROF_RISCV_GCC}")

# Each is linked for the QEMU board that test_random.c gives it to.
emuprof_firmware(machine_random_m4 SOURCES firmware/random_system.c)
emuprof_firmware(machine_random_m33 SOURCES firmware/random_system.c CPU m33
  LINK_OPTIONS -Wl,--defsym=__flash=0x10000000,--defsym=__ram=0x38000000)
emuprof_firmware(machine_random_scalars SOURCES firmware/random_scalars.c CPU m33
  LINK_OPTIONS -Wl,--defsym=__ram=0x21000000)
emuprof_firmware(machine_random_rv32 SOURCES firmware/random_traps.c CPU rv32
  OPTIONS -march=rv32imafdc_zicsr)
emuprof_test(machine_random test_random.c COMMAND LIBRARIES emuprof_outcome
  FIRMWARE machine_random_m4 machine_random_m33 machine_random_scalars machine_random_rv32)

foreach(cpu m4 m33)
  emuprof_firmware(machine_core_${cpu} SOURCES firmware/core_thumb.c CPU ${cpu})
endforeach()
emuprof_firmware(machine_core_rv32 SOURCES firmware/core_rv32.c CPU rv32
  OPTIONS -march=rv32imafc_zicsr)
emuprof_firmware(machine_loose_ram SOURCES firmware/loose_ram.S BARE
  LINKER_SCRIPT firmware/loose_ram.ld)
emuprof_test(machine_cores test_cores.c COMMAND LIBRARIES emuprof_outcome
  FIRMWARE machine_core_m4 machine_core_m33 machine_core_rv32 machine_loose_ram)
emuprof_test(machine_sweep test_sweep.c
  FIRMWARE machine_core_m4 machine_core_m33 machine_random_rv32)
