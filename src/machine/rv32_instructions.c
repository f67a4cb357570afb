/* The little that the machine needs to know of RISC-V encodings. */
#include "base/array.h"
#include "base/bytes.h"
#include "machine/rv32.h"

enum {
    CSRR_MASK = 0x000ff07f, /* all but the CSR and the destination */
    CSRR = 0x00002073,
    CSR_SHIFT = 20,
    CSR_DIVERTED = 0xff0 /* custom and read-only, and so with no meaning to Unicorn */
};

enum source {
    SOURCE_TICKS,
    SOURCE_INSTRUCTIONS,
    SOURCE_TIME,
    SOURCE_PENDING
};

static const struct counter {
    uint32_t csr;
    enum source source;
    unsigned shift;
} counters[] = {
    {0xb00, SOURCE_TICKS, 0},        {0xb80, SOURCE_TICKS, 32},        /* mcycle */
    {0xc00, SOURCE_TICKS, 0},        {0xc80, SOURCE_TICKS, 32},        /* cycle */
    {0xb02, SOURCE_INSTRUCTIONS, 0}, {0xb82, SOURCE_INSTRUCTIONS, 32}, /* minstret */
    {0xc02, SOURCE_INSTRUCTIONS, 0}, {0xc82, SOURCE_INSTRUCTIONS, 32}, /* instret */
    {0xc01, SOURCE_TIME, 0},         {0xc81, SOURCE_TIME, 32},         /* time */
    {0x344, SOURCE_PENDING, 0},                                        /* mip */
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

bool rv32_ends_in_jump(struct machine *machine, uint64_t instructions)
{
    uint32_t address = machine->pc;
    uint32_t instruction = 0;
    for (; instructions > 0; instructions--) {
        instruction = rv32_instruction(machine, address);
        address += size_of(instruction);
    }
    return (instruction & 0xfff) == 0x06f || (instruction & 0xffffe003) == 0xa001; /* j, c.j */
}

static void divert(struct machine *machine, uint32_t address, uint32_t instruction)
{
    for (uint32_t i = 0; i < ARRAY_LENGTH(counters); i++) {
        uint8_t bytes[4];
        little_put_word(bytes, merge_bits(instruction, (CSR_DIVERTED + i) << CSR_SHIFT,
                                          UINT32_MAX << CSR_SHIFT));
        if (instruction >> CSR_SHIFT == counters[i].csr)
            uc_mem_write(machine->uc, address, bytes, sizeof bytes);
    }
}

/* Functions hold no data, so they can be read straight through. A stripped file has none. */
static void divert_in_segment(struct machine *machine, const struct image *image,
                              const struct image_segment *segment)
{
    bool is_stripped = image_contents(image)->function_count == 0;
    for (uint32_t at = 0; segment->file_size >= 4 && at <= segment->file_size - 4; at += 2) {
        uint32_t instruction = little_word(segment->bytes + at);
        if ((instruction & CSRR_MASK) != CSRR)
            continue;
        const struct image_function *function = image_function_at(image, segment->run_address + at);
        uint32_t start = function ? function->address - segment->run_address : 0;
        while (start < at)
            start += size_of(segment->bytes[start]);
        if (start == at && (function || is_stripped))
            divert(machine, segment->load_address + at, instruction);
    }
}

void rv32_divert_counters(struct machine *machine)
{
    for (size_t i = 0; i < machine->options.image_count; i++) {
        const struct image_contents *contents = image_contents(machine->options.images[i]);
        for (size_t j = 0; j < contents->segment_count; j++) {
            if (contents->segments[j].executable)
                divert_in_segment(machine, machine->options.images[i], &contents->segments[j]);
        }
    }
}

static uint64_t value_of(struct machine *machine, enum source source)
{
    const struct rv32 *rv32 = machine->state;
    uint64_t now = machine_read_clock(machine);
    switch (source) {
    case SOURCE_INSTRUCTIONS:
        return now - machine->slept;
    case SOURCE_TIME:
        return now + rv32->clint.time_offset;
    case SOURCE_PENDING:
        return clint_pending(&rv32->clint, now);
    default:
        return now;
    }
}

bool rv32_read_counter(struct machine *machine)
{
    uint32_t instruction = rv32_instruction(machine, machine->pc);
    uint32_t index = (instruction >> CSR_SHIFT) - CSR_DIVERTED;
    if ((instruction & CSRR_MASK) != CSRR || index >= ARRAY_LENGTH(counters))
        return false;
    int destination = (int)(instruction >> 7 & 31);
    uint64_t value = value_of(machine, counters[index].source) >> counters[index].shift;
    if (destination != 0)
        machine_set(machine, UC_RISCV_REG_X0 + destination, (uint32_t)value);
    machine->pc += 4;
    return true;
}
