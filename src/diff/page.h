/* A comparison as a page: a differential flame graph. */
#ifndef EMUPROF_DIFF_PAGE_H
#define EMUPROF_DIFF_PAGE_H

#include "diff/account.h"

bool report_html_diff(const struct diff_view *view, FILE *out, struct error *error);

#endif
