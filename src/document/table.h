/* A table for people. Set `columns`, add the cells row by row, then print it. */
#ifndef EMUPROF_DOCUMENT_TABLE_H
#define EMUPROF_DOCUMENT_TABLE_H

#include <stdint.h>

#include "document/terminal.h"

enum {
    TABLE_MOST_COLUMNS = 12
};

/* A column with no text in any row is left out. */
struct column {
    const char *title;
    bool is_text;   /* set to the left, and cut to fit; a number is set to the right, and whole */
    unsigned spare; /* above 0 it is left out where room is short, the highest first */
    enum tone tone;
};

struct table {
    const struct column *columns; /* ends with a NULL title */
    char *cells;                  /* each ends with a NUL */
    size_t length;
    size_t capacity;
    size_t next_column;
    size_t widths[TABLE_MOST_COLUMNS];
    bool failed;
};

/* Any text; or, for table_take, text from malloc or NULL. A failure shows in table_print. */
void table_add(struct table *table, const char *text);
void table_take(struct table *table, char *text);

/* A count in groups of three digits; the second leaves 0 blank. */
void table_count(struct table *table, uint64_t count);
void table_count_if_any(struct table *table, uint64_t count);

/* The width that the columns before the next cell have so far left for it. */
size_t table_room(const struct table *table, const struct terminal *terminal);

/* Frees the cells too. Gives false if memory ran out at any point. */
bool table_print(struct table *table, const struct terminal *terminal);

#endif
