/* The little that the machine needs to know of RISC-V encodings. */
#include "base/array.h"
#include "isa/bits.h"
#include "machine/rv32.h"

enum {
    SHORT_ILLEGAL = 0x4002, /* c.lwsp to x0: Unicorn leaves the plainer zero out of its block */
    MSTATUS_FS = 3 << 13,
    CSR_FFLAGS = 1,
    CSR_FCSR = 3
};

static uint32_t size_of(uint32_t instruction)
{
    return (instruction & 3) == 3 ? 4 : 2;
}

uint32_t rv32_instruction(const struct machine *machine, uint32_t address)
{
    uint32_t low = memory_half(&machine->memory, address);
    return size_of(low) == 4 ? memory_word(&machine->memory, address) : low;
}

uint32_t rv32_csr(uint32_t instruction)
{
    return bits(instruction, 6, 0) == 0x73 && bits(instruction, 13, 12) ? instruction >> 20 : 0;
}

static bool needs_fpu(uint32_t instruction)
{
    if (size_of(instruction) == 2) /* every other form of quadrants 0 and 2 */
        return (instruction & 0x2001) == 0x2000;
    uint32_t csr = rv32_csr(instruction);
    return (instruction & 0x5f) == 0x07 || (instruction & 0x73) == 0x43 ||
           (instruction & 0x7f) == 0x53 || (csr >= CSR_FFLAGS && csr <= CSR_FCSR);
}

bool rv32_awaits_fpu(const struct machine *machine, uint32_t instruction)
{
    return needs_fpu(instruction) && !(machine_get(machine, UC_RISCV_REG_MSTATUS) & MSTATUS_FS);
}

static bool has_doubles(const struct machine *machine)
{
    bool has = false;
    for (size_t i = 0; i < machine->options.image_count; i++)
        has |= image_contents(machine->options.images[i])->has_doubles;
    return has;
}

const char *rv32_missing_name(const struct machine *machine, uint32_t instruction)
{
    /* The first match counts. On a chip without doubles, their encodings are free for others. */
    static const struct {
        uint16_t mask;
        uint16_t bits;
        bool replaces_doubles;
        const char *name;
    } missing[] = {
        {0xf003, 0x8000, false, "a byte or halfword access of Zcb, or of WCH's XW"},
        {0xfc43, 0x9c41, false, "a multiplication or extension of Zcb"},
        {0xf903, 0xb802, true, "a push or pop of Zcmp"},
        {0xfc23, 0xac22, true, "a double move of Zcmp"},
        {0xfc03, 0xa002, true, "a table jump of Zcmt"},
        {0x6001, 0x2000, true, "a vendor's compressed instruction, as of WCH's XW"},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(missing); i++) {
        if ((instruction & missing[i].mask) == missing[i].bits)
            return missing[i].replaces_doubles && has_doubles(machine) ? NULL : missing[i].name;
    }
    return NULL;
}

/* What RV32 leaves undefined of the compressed encodings, and Unicorn takes for a NOP. */
static bool is_skipped(uint32_t instruction)
{
    return (instruction & 0xe003) == 0x8000 || (instruction & 0xfc03) == 0x9c01 ||
           (instruction & 0xf803) == 0x9001 || (instruction & 0xf003) == 0x1002;
}

/*
 * An illegal instruction as the trap leaves PC past it, and so counts as run; c.ebreak leaves PC
 * on it.
 */
bool rv32_screen(struct machine *machine, const uc_tb *block, struct diversion *diversion)
{
    uint32_t address = (uint32_t)block->pc;
    for (unsigned left = block->icount; left > 0; left--) {
        uint32_t instruction = rv32_instruction(machine, address);
        bool is_counter = rv32_is_counter_access(instruction);
        *diversion = (struct diversion){address, is_counter ? SHORT_ILLEGAL : SHORT_EBREAK};
        if (is_counter || is_skipped(instruction) || rv32_awaits_fpu(machine, instruction) ||
            rv32_missing_name(machine, instruction))
            return true;
        address += size_of(instruction);
    }
    return false;
}
