#ifndef EMUPROF_FORMATS_CSV_H
#define EMUPROF_FORMATS_CSV_H

#include "base/error.h"
#include "document/table.h"

/*
 * Prints the table with its titles as the first line, and frees it. Fields are quoted where needed,
 * and hold nothing that a spreadsheet would run. Fails only without memory.
 */
bool csv_print(struct table *table, FILE *out, struct error *error);

#endif
