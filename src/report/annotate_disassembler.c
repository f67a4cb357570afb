#include "report/annotate_disassembler.h"

#ifdef EMUPROF_HAVE_CAPSTONE

#include <stdlib.h>
#include <string.h>

#include <capstone.h>

struct disassembler {
    csh handle;
    cs_insn *instruction;
    bool is_thumb;
};

static bool open_engine(const char *isa, csh *handle)
{
#if CS_API_MAJOR >= 5
    if (strcmp(isa, "rv32") == 0)
        return cs_open(CS_ARCH_RISCV, CS_MODE_RISCV32 | CS_MODE_RISCVC, handle) == CS_ERR_OK;
#endif
    return strcmp(isa, "thumb") == 0 &&
           cs_open(CS_ARCH_ARM, CS_MODE_THUMB | CS_MODE_MCLASS | CS_MODE_V8, handle) == CS_ERR_OK;
}

struct disassembler *disassembler_open(const char *isa)
{
    struct disassembler *disassembler = calloc(1, sizeof *disassembler);
    if (disassembler && open_engine(isa, &disassembler->handle)) {
        disassembler->is_thumb = strcmp(isa, "thumb") == 0;
        cs_option(disassembler->handle, CS_OPT_DETAIL, CS_OPT_ON);
        disassembler->instruction = cs_malloc(disassembler->handle);
        if (disassembler->instruction)
            return disassembler;
    }
    disassembler_close(disassembler);
    return NULL;
}

void disassembler_close(struct disassembler *disassembler)
{
    if (!disassembler)
        return;
    if (disassembler->instruction)
        cs_free(disassembler->instruction, 1);
    if (disassembler->handle)
        cs_close(&disassembler->handle);
    free(disassembler);
}

struct disassembly disassembler_read(struct disassembler *disassembler,
                                     const struct profile_site *site)
{
    uint8_t bytes[sizeof site->encoding];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(site->encoding >> 8 * i);
    const uint8_t *code = bytes;
    size_t size = site->size < sizeof bytes ? site->size : sizeof bytes;
    uint64_t address = site->address;
    cs_insn *instruction = disassembler->instruction;

    struct disassembly result = {0};
    if (!cs_disasm_iter(disassembler->handle, &code, &size, &address, instruction))
        return result;
    snprintf(result.text, sizeof result.text, "%-*s%s%s", instruction->op_str[0] ? 7 : 0,
             instruction->mnemonic, instruction->op_str[0] ? " " : "", instruction->op_str);
    if (disassembler->is_thumb && (instruction->id == ARM_INS_B || instruction->id == ARM_INS_BL)) {
        result.has_target = true;
        result.target = (uint32_t)instruction->detail->arm.operands[0].imm;
    }
    return result;
}

#else

struct disassembler *disassembler_open(const char *isa)
{
    (void)isa;
    return NULL;
}

void disassembler_close(struct disassembler *disassembler)
{
    (void)disassembler;
}

struct disassembly disassembler_read(struct disassembler *disassembler,
                                     const struct profile_site *site)
{
    (void)disassembler, (void)site;
    return (struct disassembly){0};
}

#endif
