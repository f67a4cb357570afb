/*
 * A table on a terminal. Each column is as wide as its widest cell. If the row does not fit, spare
 * columns are left out until the text columns have a readable width, and then long texts are cut
 * in the middle. Numbers are never cut. A column of width 0 is not printed.
 */
#include "base/bounds.h"
#include "document/table.h"

enum {
    GAP = 2,
    READABLE_TEXT = 28, /* spare columns go before text is cut below this */
    LEAST_TEXT = 8,
    MOST_PADDING = 72 /* one very long name does not push every row apart */
};

struct table_layout {
    const struct column *columns;
    size_t count;
    size_t widths[TABLE_MOST_COLUMNS];
    size_t longest_text; /* beyond which a text is cut */
};

static struct table_layout natural_layout(struct table *table)
{
    struct table_layout layout = {.columns = table->columns, .count = table_column_count(table)};
    for (; layout.count && table->measured < table->cell_count; table->measured++) {
        struct number room;
        size_t *width = &table->widths[table->measured % layout.count];
        *width = most_of(*width, terminal_width_of(table_cell_text(table, table->measured, &room)));
    }
    for (size_t i = 0; i < layout.count; i++) {
        if (table->widths[i])
            layout.widths[i] =
                most_of(table->widths[i], terminal_width_of(table->columns[i].title));
    }
    return layout;
}

size_t table_room(struct table *table, size_t terminal_width)
{
    struct table_layout layout = natural_layout(table);
    size_t used = GAP;
    for (size_t i = 0; layout.count && i < table->cell_count % layout.count; i++)
        used += GAP + layout.widths[i];
    return used + READABLE_TEXT < terminal_width ? terminal_width - used : READABLE_TEXT;
}

static size_t width_within(const struct table_layout *layout, size_t column, size_t longest_text)
{
    size_t width = layout->widths[column];
    return layout->columns[column].is_text ? least_of(width, longest_text) : width;
}

static size_t row_width(const struct table_layout *layout, size_t longest_text)
{
    size_t sum = 0;
    for (size_t i = 0; i < layout->count; i++)
        sum += layout->widths[i] ? GAP + width_within(layout, i, longest_text) : 0;
    return sum;
}

static bool drop_spare_column(struct table_layout *layout)
{
    unsigned highest = 0;
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->widths[i] && layout->columns[i].spare > highest)
            highest = layout->columns[i].spare;
    }
    for (size_t i = 0; highest && i < layout->count; i++) {
        if (layout->columns[i].spare == highest)
            layout->widths[i] = 0;
    }
    return highest != 0;
}

static void fit(struct table_layout *layout, size_t room)
{
    while (row_width(layout, READABLE_TEXT) > room && drop_spare_column(layout))
        continue;
    size_t longest = row_width(layout, SIZE_MAX) <= room ? SIZE_MAX : room;
    while (longest > LEAST_TEXT && row_width(layout, longest) > room)
        longest--;
    layout->longest_text = longest;
    for (size_t i = 0; i < layout->count; i++)
        layout->widths[i] = width_within(layout, i, room == SIZE_MAX ? MOST_PADDING : longest);
}

/* Spaces are held back in `pending` until text follows, so that no line ends with any. */
static void print_cell(const struct table_layout *layout, size_t column, const char *text,
                       enum tone tone, size_t *pending, const struct terminal *terminal)
{
    size_t width = layout->widths[column];
    bool is_text = layout->columns[column].is_text;
    if (!width || !*text) {
        *pending += width ? GAP + width : 0;
        return;
    }
    *pending += GAP + (is_text ? 0 : width - terminal_width_of(text));
    fprintf(terminal->out, "%*s", (int)*pending, "");
    if (tone != TONE_PLAIN)
        terminal_tone(terminal, tone);
    size_t used = terminal_print_cut(terminal, text, is_text ? layout->longest_text : SIZE_MAX);
    if (tone != TONE_PLAIN)
        terminal_tone(terminal, TONE_PLAIN);
    *pending = is_text && used < width ? width - used : 0;
}

void table_print(struct table *table, const struct terminal *terminal)
{
    if (!table->cell_count)
        return;
    struct table_layout layout = natural_layout(table);
    fit(&layout, terminal->width);
    size_t pending = 0;
    for (size_t i = 0; i < layout.count; i++)
        print_cell(&layout, i, table->columns[i].title, TONE_QUIET, &pending, terminal);
    for (size_t cell = 0; layout.count && cell < table->cell_count; cell++) {
        size_t column = cell % layout.count;
        if (!column) {
            fputc('\n', terminal->out);
            pending = 0;
        }
        struct number room;
        const char *text = table_cell_text(table, cell, &room);
        print_cell(&layout, column, text, table->columns[column].tone, &pending, terminal);
    }
    fputc('\n', terminal->out);
}
