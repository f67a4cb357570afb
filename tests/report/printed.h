/* What the tables print, from malloc. */
#ifndef EMUPROF_TESTS_REPORT_PRINTED_H
#define EMUPROF_TESTS_REPORT_PRINTED_H

#include "tables/tables.h"

/* Each run of spaces is one space, and the bars are gone, so that a row is easy to spell. */
char *printed_text(const struct profile *profile, struct table_options options);

char *printed_as_is(const struct profile *profile, struct table_options options);
char *printed_csv(const struct profile *profile, struct table_options options);

#endif
