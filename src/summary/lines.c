/* The hottest source lines and instructions. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/ranking.h"
#include "query/lines.h"
#include "query/names.h"
#include "summary/report.h"

enum {
    USUAL_ROWS = 50
};

static const struct column columns[] = {
    {"share", .tone = TONE_BOLD},  {"instructions", .spare = 1},
    {.title = "address"},          {"line", .is_text = true, .tone = TONE_ACCENT},
    {"function", .is_text = true}, {0},
};

static void add_row(struct sheet *sheet, struct table *table, const struct line_count *row,
                    const char *address)
{
    table_add(table, number_percent(row->self, sheet->totals.all).text);
    table_count(table, row->self);
    table_add(table, address);
    table_take(table, row->file == PROFILE_NONE && !*address
                          ? strdup("(no line)")
                          : sheet_place(sheet, row->file, row->line));
    if (row->inlined && !*address)
        table_take(table, names_shorten(row->inlined));
    else
        table_add(table, sheet->names[row->function]);
}

void section_lines(struct sheet *sheet)
{
    size_t count;
    struct line_count *lines = lines_count(sheet->profile, &count);
    if (!lines) {
        sheet->failed = true;
        return;
    }
    struct table table = {.columns = columns};
    size_t rows = sheet_rows(sheet, count, USUAL_ROWS);
    for (size_t i = 0; i < rows; i++)
        add_row(sheet, &table, &lines[i], "");
    free(lines);
    sheet_heading(sheet, "Hottest lines",
                  sheet->profile->location_count
                      ? ""
                      : "there are none: they need readable debug information (-g)");
    sheet_print(sheet, &table);
    sheet_say_more(sheet, count - rows, "");
}

void section_addresses(struct sheet *sheet)
{
    const struct profile *profile = sheet->profile;
    struct rank *ranks = array_new(profile->site_count, sizeof *ranks);
    if (!ranks) {
        sheet->failed = true;
        return;
    }
    for (uint32_t i = 0; i < profile->site_count; i++)
        ranks[i] = (struct rank){profile->sites[i].count, 0, i};
    ranking_sort(ranks, profile->site_count);

    struct table table = {.columns = columns};
    size_t rows = sheet_rows(sheet, profile->site_count, USUAL_ROWS);
    for (size_t i = 0; i < rows; i++) {
        const struct profile_site *site = &profile->sites[ranks[i].index];
        struct line_count row = lines_of_site(profile, site);
        add_row(sheet, &table, &row, site->size ? number_address(site->address).text : "");
    }
    free(ranks);
    sheet_heading(sheet, "Hottest instructions", "");
    sheet_print(sheet, &table);
    sheet_say_more(sheet, profile->site_count - rows, "");
}
