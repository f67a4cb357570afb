/* Text and tables as parts of a page that has no script. */
#ifndef EMUPROF_FORMATS_HTML_H
#define EMUPROF_FORMATS_HTML_H

#include "document/table.h"

/* Prints the text, escaped, between two pieces of markup. */
void html_print_text(const char *opening, const char *text, const char *closing, FILE *out);

/* Prints the table and frees it. Gives false if memory ran out while it was built. */
bool html_print_table(struct table *table, FILE *out);

#endif
