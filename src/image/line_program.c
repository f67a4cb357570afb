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

bool line_program_begin(struct line_program *program, struct cursor bytes)
{
    *program = (struct line_program){.row = first_row};
    uint64_t length = cursor_fixed(&bytes, 4);
    program->offset_size = length == UINT32_MAX ? 8 : 4;
    if (program->offset_size == 8)
        length = cursor_fixed(&bytes, 8);
    if (length == 0 || length > cursor_left(&bytes))
        return false;
    bytes.end = bytes.at + length;

    program->version = (uint16_t)cursor_fixed(&bytes, 2);
    cursor_skip(&bytes, program->version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
    uint64_t header_length = cursor_fixed(&bytes, program->offset_size);
    if (program->version < 2 || program->version > 5 || header_length > cursor_left(&bytes))
        return false;
    program->code = (struct cursor){bytes.at + header_length, bytes.end};
    bytes.end = program->code.at;

    program->address_step = cursor_byte(&bytes);
    cursor_skip(&bytes, program->version >= 4 ? 2 : 1); /* operations per instruction; is_stmt */
    program->line_base = (int8_t)cursor_byte(&bytes);
    program->line_range = cursor_byte(&bytes);
    program->opcode_base = cursor_byte(&bytes);
    program->operand_counts = bytes.at;
    cursor_skip(&bytes, program->opcode_base - 1U);
    program->tables = bytes;
    return program->line_range > 0 && cursor_left(&bytes) > 0;
}

static void advance(struct line_program *program, uint64_t operations)
{
    program->row.address += operations * program->address_step;
}

/* This and the next give whether the opcode makes a row. */
static bool run_extended(struct line_program *program)
{
    uint64_t length = cursor_leb128(&program->code, false);
    if (length == 0)
        return false;
    uint64_t opcode = cursor_fixed(&program->code, 1);
    uint64_t operand = cursor_fixed(&program->code, length - 1);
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
        advance(program, cursor_leb128(&program->code, false));
        break;
    case OP_ADVANCE_LINE:
        program->row.line += (uint32_t)cursor_leb128(&program->code, true);
        break;
    case OP_SET_FILE:
        program->row.file = (uint32_t)cursor_leb128(&program->code, false);
        break;
    case OP_CONST_ADD_PC:
        advance(program, (unsigned)(OP_LAST - program->opcode_base) / program->line_range);
        break;
    case OP_FIXED_ADVANCE_PC:
        program->row.address += cursor_fixed(&program->code, 2);
        break;
    default:
        for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
            cursor_leb128(&program->code, false);
    }
    return false;
}

bool line_program_next(struct line_program *program)
{
    if (program->row.ends_sequence)
        program->row = first_row;
    while (cursor_left(&program->code) > 0) {
        unsigned opcode = cursor_byte(&program->code);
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
