/* The standalone page. web/ is the page itself, and web/types.d.ts describes its data. */
#ifndef EMUPROF_PAGE_PAGE_H
#define EMUPROF_PAGE_PAGE_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

bool report_html(const struct profile *profile, FILE *out, struct error *error);

#endif
