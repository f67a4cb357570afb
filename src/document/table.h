/*
 * The one table of the product. Set its columns, add its cells row by row, then put it in a
 * document, or hand it to a printer in formats/. Cells keep their type, so that a count is
 * "1,234" for people and 1234 in CSV.
 */
#ifndef EMUPROF_DOCUMENT_TABLE_H
#define EMUPROF_DOCUMENT_TABLE_H

#include <stdint.h>

#include "base/numbers.h"
#include "document/terminal.h"

enum {
    TABLE_MOST_COLUMNS = 24
};

struct column {
    const char *title; /* borrowed */
    bool is_text;   /* set to the left, and cut to fit; a number is set to the right, and whole */
    unsigned spare; /* above 0, a narrow terminal leaves it out, the highest first */
    enum tone tone;
};

enum table_cell_kind {
    CELL_TEXT,
    CELL_COUNT,
    CELL_FIGURE /* any other number, already written out: "12.5%", "0x08000120" */
};

struct table_cell {
    enum table_cell_kind kind;
    uint64_t value; /* the count, or where the cell begins in the table's `text` */
};

struct table {
    struct column columns[TABLE_MOST_COLUMNS + 1]; /* ends with a NULL title */
    struct table_cell *cells;
    size_t cell_count;
    size_t cell_capacity;
    char *text; /* the cells' marked text (see marks.h), each ending with a NUL */
    size_t text_length;
    size_t text_capacity;
    size_t widths[TABLE_MOST_COLUMNS]; /* on a terminal, of the first `measured` cells */
    size_t measured;
    bool failed; /* memory ran out, which every printer reports */
};

size_t table_column_count(const struct table *table);

/* For columns that are not known at compile time. Add them all before the first cell. */
void table_add_column(struct table *table, struct column column);

/* Each adds a cell of text: any text; text from malloc, or NULL; and marked text. */
void table_add(struct table *table, const char *text);
void table_take(struct table *table, char *text);
void table_add_marked(struct table *table, const char *marked);

/* Each adds a count, or a blank cell where it is not shown or is 0. */
void table_count(struct table *table, uint64_t count);
void table_count_if(struct table *table, bool shown, uint64_t count);
void table_count_if_any(struct table *table, uint64_t count);

void table_figure(struct table *table, struct number figure);
void table_add_blanks(struct table *table, size_t count);

/* A cell as people read it, as marked text. A count is written in `room`. */
const char *table_cell_text(const struct table *table, size_t cell, struct number *room);

/* Frees the cells. */
void table_free(struct table *table);

/* How wide the next cell can be on a terminal, beside the columns before it. */
size_t table_room(struct table *table, size_t terminal_width);

/* Fits the table to the terminal, leaving out blank columns. */
void table_print(struct table *table, const struct terminal *terminal);

#endif
