emuprof_firmware(isa_rare_thumb SOURCES firmware/rare_thumb.S ${EMUPROF_VECTORS} CPU m55 BARE)
emuprof_firmware(isa_rare_rv32 SOURCES firmware/rare_rv32.S CPU rv32 BARE)
emuprof_test(objdump test_objdump.c listing.c FIRMWARE isa_rare_thumb isa_rare_rv32 hello_m4f hello_rv32)
emuprof_test(operands test_operands.c)
