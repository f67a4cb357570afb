/* Matches queries with the rows of a unit's line program. */
#include "base/sorted.h"
#include "image/lines.h"

#ifdef EMUPROF_HAVE_LIBDW

#include "image/lines_unit.h"

/* The first query at or after a link address. */
static size_t first_from(const struct lines *lines, uint64_t address)
{
    return sorted_count_below(lines->queries, lines->count, sizeof *lines->queries, address);
}

/* Assemblers leave the Thumb bit in some addresses. */
struct query_span lines_span(const struct lines *lines, uint64_t low, uint64_t high)
{
    return (struct query_span){first_from(lines, low & ~1ULL), first_from(lines, high & ~1ULL)};
}

/* Claims the queries from `next` up to a link address for a row. Gives the first one after. */
static size_t claim(struct lines *lines, size_t next, uint64_t end, const struct line_row *row,
                    const struct line_row *opening)
{
    for (; next < lines->count && lines->queries[next].address < end; next++) {
        if (lines->findings[next].unit != 0)
            continue;
        lines->findings[next] = (struct partial_answer){
            lines->unit_number, row->file, row->line, SOURCE_NONE, opening->file, opening->line};
        lines->claimed[lines->claimed_count++] = (uint32_t)next;
    }
    return next;
}

/* The program stands at a sequence's first row, and is left at its last. */
static void claim_sequence(struct lines *lines, struct line_program *program)
{
    size_t next = first_from(lines, program->row.address);
    struct line_row opening = program->row;
    for (struct line_row row = program->row; !row.ends_sequence && line_program_next(program);
         row = program->row) {
        if (program->row.address < row.address)
            next = first_from(lines, program->row.address);
        else
            next = claim(lines, next, program->row.address, &row, &opening);
        if (program->row.address != row.address)
            opening = program->row;
    }
}

bool rows_begin(const struct lines *lines, Dwarf_Die *unit, struct line_program *program)
{
    Dwarf_Attribute value;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &value), &offset) != 0)
        return false;
    struct cursor bytes = lines->programs;
    cursor_skip(&bytes, offset);
    return line_program_begin(program, bytes);
}

void rows_claim(struct lines *lines)
{
    struct line_program program;
    if (!rows_begin(lines, &lines->unit, &program))
        return;
    const uint8_t *live_at_zero = zero_live_sequence(lines, program);
    while (line_program_next(&program)) {
        if (program.row.address != 0 || program.code.at == live_at_zero)
            claim_sequence(lines, &program);
        else
            line_program_end_sequence(&program);
    }
}

#endif
