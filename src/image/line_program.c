#include "image/line_program.h"

/* Section 6.2.5 of the DWARF 5 standard. */
enum opcode {
    OP_EXTENDED = 0,
    OP_COPY = 1,
    OP_ADVANCE_PC = 2,
    OP_ADVANCE_LINE = 3,
    OP_SET_FILE = 4,
    OP_CONST_ADD_PC = 8,
    OP_FIXED_ADVANCE_PC = 9,
    OP_LAST = 255
};

enum extended_opcode {
    OP_END_SEQUENCE = 1,
    OP_SET_ADDRESS = 2
};

static const struct line_row first_row = {.file = 1, .line = 1};

static size_t bytes_left(const struct line_program *program)
{
    return (size_t)(program->end - program->at);
}

/* Bytes past the end read as 0. */
static uint64_t take_fixed(struct line_program *program, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size && program->at < program->end; i++, program->at++)
        value |= i < sizeof value ? (uint64_t)*program->at << 8 * i : 0;
    return value;
}

static uint64_t take_leb128(struct line_program *program, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = (uint8_t)take_fixed(program, 1);
        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

bool line_program_begin(struct line_program *program, const uint8_t *bytes, size_t size)
{
    *program = (struct line_program){.at = bytes, .end = bytes + size, .row = first_row};
    uint64_t length = take_fixed(program, 4);
    size_t offset_size = length == UINT32_MAX ? 8 : 4;
    if (offset_size == 8)
        length = take_fixed(program, 8);
    if (length > bytes_left(program))
        return false;
    program->end = program->at + length;

    uint64_t version = take_fixed(program, 2);
    take_fixed(program, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
    uint64_t header_length = take_fixed(program, offset_size);
    if (version < 2 || version > 5 || header_length > bytes_left(program))
        return false;
    const uint8_t *start = program->at + header_length;

    program->address_step = (uint8_t)take_fixed(program, 1);
    take_fixed(program, version >= 4 ? 2 : 1); /* operations per instruction, and is_stmt */
    program->line_base = (int8_t)take_fixed(program, 1);
    program->line_range = (uint8_t)take_fixed(program, 1);
    program->opcode_base = (uint8_t)take_fixed(program, 1);
    program->operand_counts = program->at;
    program->at = start;
    return program->line_range > 0 && program->opcode_base > 0 &&
           start - program->operand_counts >= program->opcode_base - 1;
}

static void advance(struct line_program *program, uint64_t operations)
{
    program->row.address += operations * program->address_step;
}

/* This and the next give whether the opcode makes a row. */
static bool run_extended(struct line_program *program)
{
    uint64_t length = take_leb128(program, false);
    if (length == 0)
        return false;
    uint64_t opcode = take_fixed(program, 1);
    uint64_t operand = take_fixed(program, length - 1);
    if (opcode == OP_SET_ADDRESS)
        program->row.address = operand;
    program->row.ends_sequence = opcode == OP_END_SEQUENCE;
    return program->row.ends_sequence;
}

static bool run_standard(struct line_program *program, unsigned opcode)
{
    switch (opcode) {
    case OP_EXTENDED:
        return run_extended(program);
    case OP_COPY:
        return true;
    case OP_ADVANCE_PC:
        advance(program, take_leb128(program, false));
        break;
    case OP_ADVANCE_LINE:
        program->row.line += (uint32_t)take_leb128(program, true);
        break;
    case OP_SET_FILE:
        program->row.file = (uint32_t)take_leb128(program, false);
        break;
    case OP_CONST_ADD_PC:
        advance(program, (unsigned)(OP_LAST - program->opcode_base) / program->line_range);
        break;
    case OP_FIXED_ADVANCE_PC:
        program->row.address += take_fixed(program, 2);
        break;
    default:
        for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
            take_leb128(program, false);
    }
    return false;
}

bool line_program_next(struct line_program *program)
{
    if (program->row.ends_sequence)
        program->row = first_row;
    while (program->at < program->end) {
        unsigned opcode = *program->at++;
        if (opcode >= program->opcode_base) {
            unsigned special = opcode - program->opcode_base;
            advance(program, special / program->line_range);
            program->row.line += (uint32_t)program->line_base + special % program->line_range;
            return true;
        }
        if (run_standard(program, opcode))
            return true;
    }
    return false;
}

void line_program_end_sequence(struct line_program *program)
{
    while (!program->row.ends_sequence && line_program_next(program))
        continue;
}
