/* A comparison as a page: a differential flame graph. */
#ifndef EMUPROF_DIFF_PAGE_H
#define EMUPROF_DIFF_PAGE_H

#include "diff/findings.h"

bool diff_write_page(const struct diff *diff, const struct findings *findings, FILE *out,
                     struct error *error);

#endif
