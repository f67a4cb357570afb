#include "document/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/numbers.h"

enum {
    GAP = 2,
    READABLE_TEXT = 28, /* spare columns go before text is cut below this */
    LEAST_TEXT = 8,
    MOST_PADDING = 72 /* one very long name does not push every row apart */
};

void table_add(struct table *table, const char *text)
{
    size_t column = table->next_column;
    table->next_column = table->columns[column + 1].title ? column + 1 : 0;
    char *safe = terminal_safe(text);
    size_t size = safe ? strlen(safe) + 1 : 0;
    if (safe && ARRAY_RESERVE(table->cells, table->capacity, table->length + size)) {
        memcpy(table->cells + table->length, safe, size);
        table->length += size;
        size_t width = terminal_width_of(safe);
        table->widths[column] = width > table->widths[column] ? width : table->widths[column];
    } else {
        table->failed = true;
    }
    free(safe);
}

void table_take(struct table *table, char *text)
{
    table->failed |= !text;
    table_add(table, text ? text : "");
    free(text);
}

void table_count(struct table *table, uint64_t count)
{
    table_add(table, number_grouped(count).text);
}

void table_count_if_any(struct table *table, uint64_t count)
{
    table_add(table, count ? number_grouped(count).text : "");
}

static void end_row(struct table *table)
{
    while (table->next_column)
        table_add(table, "");
}

static size_t width_with_title(const struct table *table, size_t column)
{
    size_t title = terminal_width_of(table->columns[column].title);
    return table->widths[column] && table->widths[column] < title ? title : table->widths[column];
}

size_t table_room(const struct table *table, const struct terminal *terminal)
{
    size_t used = GAP;
    for (size_t i = 0; i < table->next_column; i++)
        used += GAP + width_with_title(table, i);
    return used + READABLE_TEXT < terminal->width ? terminal->width - used : READABLE_TEXT;
}

static size_t row_width(const struct table *table, size_t most_for_text)
{
    size_t sum = 0;
    for (size_t i = 0; table->columns[i].title; i++) {
        size_t width = table->widths[i];
        if (width)
            sum +=
                GAP + (table->columns[i].is_text && width > most_for_text ? most_for_text : width);
    }
    return sum;
}

static bool drop_spare_column(struct table *table)
{
    unsigned highest = 0;
    for (size_t i = 0; table->columns[i].title; i++) {
        if (table->widths[i] && table->columns[i].spare > highest)
            highest = table->columns[i].spare;
    }
    for (size_t i = 0; highest && table->columns[i].title; i++) {
        if (table->columns[i].spare == highest)
            table->widths[i] = 0;
    }
    return highest != 0;
}

/* Settles the widths, and gives the most that a text may take. */
static size_t fit(struct table *table, size_t room)
{
    for (size_t i = 0; table->columns[i].title; i++)
        table->widths[i] = width_with_title(table, i);
    while (row_width(table, READABLE_TEXT) > room && drop_spare_column(table))
        ;
    size_t most = row_width(table, SIZE_MAX) <= room ? SIZE_MAX : room;
    while (most > LEAST_TEXT && row_width(table, most) > room)
        most--;
    size_t padded = room == SIZE_MAX ? MOST_PADDING : most;
    for (size_t i = 0; table->columns[i].title; i++) {
        if (table->columns[i].is_text && table->widths[i] > padded)
            table->widths[i] = padded;
    }
    return most;
}

/* Prints the titles if `cell` is NULL. Gives the next row's first cell. */
static const char *print_row(const struct table *table, const char *cell, size_t most,
                             const struct terminal *terminal)
{
    size_t pending = 0; /* spaces, held back so that no line ends with any */
    for (size_t i = 0; table->columns[i].title; i++) {
        const struct column *column = &table->columns[i];
        const char *text = cell ? cell : column->title;
        cell = cell ? cell + strlen(cell) + 1 : NULL;
        size_t width = table->widths[i];
        if (!width || !*text) {
            pending += width ? GAP + width : 0;
            continue;
        }
        pending += GAP + (column->is_text ? 0 : width - terminal_width_of(text));
        fprintf(terminal->out, "%*s", (int)pending, "");
        enum tone tone = cell ? column->tone : TONE_QUIET;
        if (tone != TONE_PLAIN)
            terminal_tone(terminal, tone);
        size_t used = terminal_print_cut(terminal, text, column->is_text ? most : SIZE_MAX);
        if (tone != TONE_PLAIN)
            terminal_tone(terminal, TONE_PLAIN);
        pending = column->is_text && used < width ? width - used : 0;
    }
    fputc('\n', terminal->out);
    return cell;
}

bool table_print(struct table *table, const struct terminal *terminal)
{
    end_row(table);
    if (!table->failed && table->length) {
        size_t most = fit(table, terminal->width);
        print_row(table, NULL, most, terminal);
        for (const char *cell = table->cells; cell && cell < table->cells + table->length;)
            cell = print_row(table, cell, most, terminal);
    }
    free(table->cells);
    table->cells = NULL;
    return !table->failed;
}
