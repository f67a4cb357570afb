/* The little that the machine needs to know of Thumb encodings. */
#include "base/array.h"
#include "machine/cortex.h"

static bool is_wide(uint32_t first_half)
{
    return first_half >= 0xe800;
}

/* A wide instruction has its first half in the high bits, as the manuals show it. */
static uint32_t instruction_at(const struct machine *machine, uint32_t address)
{
    uint32_t first = memory_half(&machine->memory, address);
    return is_wide(first) ? first << 16 | memory_half(&machine->memory, address + 2) : first;
}

bool cortex_ends_in_jump(struct machine *machine, uint64_t instructions)
{
    uint32_t address = machine->pc;
    uint32_t instruction = 0;
    uint64_t conditional = 0; /* the slots of an IT block that are left, with the IT itself */
    for (; instructions > 0; instructions--) {
        instruction = instruction_at(machine, address);
        address += instruction > 0xffff ? 4 : 2;
        conditional -= conditional > 0;
        if (instruction >> 8 == 0xbf && instruction & 0xf)
            conditional = 5 - (unsigned)__builtin_ctz(instruction);
    }
    return !conditional && (instruction >> 11 == 0x1c || (instruction & 0xf800d000) == 0xf0009000);
}

#define V81M "an Armv8.1-M instruction"
#define HELIUM "a Helium (MVE) instruction"

/* The first match counts. */
static const struct {
    uint32_t mask;
    uint32_t bits;
    const char *name;
} missing[] = {
    {0xfff0f000, 0xea508000, "CSEL, " V81M},
    {0xfff0f000, 0xea509000, "CSINC (or CSET, CINC), " V81M},
    {0xfff0f000, 0xea50a000, "CSINV (or CSETM, CINV), " V81M},
    {0xfff0f000, 0xea50b000, "CSNEG (or CNEG), " V81M},
    {0xfff0ffff, 0xf040e001, "DLS, " V81M},
    {0xfff0f001, 0xf040c001, "WLS, " V81M},
    {0xffffffff, 0xf00fe001, "LCTP, " HELIUM},
    {0xfffff001, 0xf01fc001, "LETP, " HELIUM},
    {0xffdff001, 0xf00fc001, "LE, " V81M},
    {0xffc0ffff, 0xf000e801, "VCTP, " HELIUM},
    {0xffc0ffff, 0xf000e001, "DLSTP, " HELIUM},
    {0xffc0f001, 0xf000c001, "WLSTP, " HELIUM},
    {0xffff0000, 0xe89f0000, "CLRM, " V81M},
    {0xffbf0e00, 0xec9f0a00, "VSCCLRM, " V81M},
    {0xef000000, 0xef000000, HELIUM},
    {0xec000e00, 0xec000e00, HELIUM},
    {0xec000f00, 0xec000b00, "a double-precision or Helium instruction"},
    {0xec000f00, 0xec000900, "a half-precision instruction"},
    {0xec000800, 0xec000800, "a floating-point or Helium instruction"},
    {0xec000000, 0xec000000, "a coprocessor instruction"},
};

void cortex_refuse_instruction(struct machine *machine)
{
    uint32_t instruction = instruction_at(machine, machine->pc);
    for (size_t i = 0; i < ARRAY_LENGTH(missing); i++) {
        if ((instruction & missing[i].mask) == missing[i].bits) {
            machine_stop(machine, EMUPROF_STOP_FAULT,
                         "Unicorn lacks %s (0x%08x); build with -mcpu=cortex-m33 or cortex-m7",
                         missing[i].name, (unsigned)instruction);
            return;
        }
    }
    if (instruction >> 8 == 0xde || (instruction & 0xfff0f000) == 0xf7f0a000)
        machine_stop(machine, EMUPROF_STOP_FAULT,
                     "UDF, the instruction that a trap or failed check compiles to");
    else
        machine_stop(machine, EMUPROF_STOP_FAULT, "an undefined instruction, 0x%04x",
                     (unsigned)instruction);
}
