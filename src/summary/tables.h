/* A profile as tables: for people, and as CSV. */
#ifndef EMUPROF_SUMMARY_TABLES_H
#define EMUPROF_SUMMARY_TABLES_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

enum table_subject {
    BY_FUNCTION,
    BY_THREAD,
    BY_LINE,
    BY_ADDRESS,
    BY_FRAME,
    BY_SUMMARY /* a little of everything; in CSV, as BY_FUNCTION */
};

struct table_options {
    enum table_subject by;
    size_t limit; /* the most rows in a table; 0 for that table's usual number */
    bool inlines; /* break functions down into what was inlined in them */
};

bool report_text(const struct profile *profile, const struct table_options *options, FILE *out,
                 struct error *error);
bool report_csv(const struct profile *profile, const struct table_options *options, FILE *out,
                struct error *error);

/*
 * One CSV field: quoted where needed, and nothing that a spreadsheet would run or a terminal obey.
 * Gives false without memory.
 */
bool csv_print_text(const char *text, FILE *out);

#endif
