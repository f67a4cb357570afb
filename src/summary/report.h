/* The terminal report while it is being printed, and the sections that make it up. */
#ifndef EMUPROF_SUMMARY_REPORT_H
#define EMUPROF_SUMMARY_REPORT_H

#include "document/table.h"
#include "query/totals.h"
#include "summary/tables.h"
#include "words/words.h"

struct sheet {
    const struct profile *profile;
    struct table_options options;
    struct terminal terminal;
    struct totals totals;
    char **names;
    const char *unit; /* as a column's title */
    bool failed;      /* memory ran out */
};

/* A blank line, then a title with a quiet remark, which may be empty. */
void sheet_heading(struct sheet *sheet, const char *title, const char *remark);

/* Takes text from malloc, or NULL. */
void sheet_say(struct sheet *sheet, enum tone tone, size_t indent, char *text);

void sheet_print(struct sheet *sheet, struct table *table);

/* How many of `count` rows to show, given the table's usual limit. */
size_t sheet_rows(const struct sheet *sheet, size_t count, size_t usual);

/* The summary leaves out rows of less than a hundredth. */
static inline bool sheet_matters(uint64_t weight, uint64_t whole)
{
    return weight > 0 && weight >= whole / 100;
}

/* Says how many rows were left out, if any, and which options list them. */
void sheet_say_more(struct sheet *sheet, size_t left_out, const char *options);

/* A node's function, or "[context]" for a root. From malloc, as is the next. */
char *sheet_node_name(const struct sheet *sheet, uint32_t node);

/* "uart.c:12", or "" without a file. */
char *sheet_place(const struct sheet *sheet, uint32_t file, uint32_t line);

void section_timelines(struct sheet *sheet);
void section_hottest(struct sheet *sheet);
void section_totals(struct sheet *sheet);
void section_context_functions(struct sheet *sheet, uint32_t context);
void section_contexts(struct sheet *sheet);
void section_masked(struct sheet *sheet);
void section_lines(struct sheet *sheet);
void section_addresses(struct sheet *sheet);
void section_frames(struct sheet *sheet);
void section_frame_list(struct sheet *sheet);
void section_stop(struct sheet *sheet);

#endif
