/*
 * Runs a DWARF line program (versions 2 to 5), a row at a time. libdw sorts all of a unit's rows
 * by address, which shuffles those of discarded code, left at address 0, in with the live ones.
 */
#ifndef EMUPROF_IMAGE_LINE_PROGRAM_H
#define EMUPROF_IMAGE_LINE_PROGRAM_H

#include "image/cursor.h"

struct line_row {
    uint64_t address;
    uint32_t file;
    uint32_t line;
    bool ends_sequence; /* it only marks where the row before it ends */
};

/* A copy goes on from the same place. */
struct line_program {
    struct cursor code;
    struct cursor tables; /* of folders and files */
    uint16_t version;
    uint8_t offset_size;
    const uint8_t *operand_counts;
    uint8_t address_step;
    int8_t line_base;
    uint8_t line_range;
    uint8_t opcode_base;
    struct line_row row;
};

/* `bytes` runs from the program's header to the end of the section. */
bool line_program_begin(struct line_program *program, struct cursor bytes);

/* Moves program->row on. Gives false at the end. */
bool line_program_next(struct line_program *program);

/* Moves on to the row that ends the sequence. */
void line_program_end_sequence(struct line_program *program);

#endif
