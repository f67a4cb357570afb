/* Folded stacks, as flamegraph.pl reads them: a line for each call path, with its self. */
#ifndef EMUPROF_EXPORT_FOLDED_H
#define EMUPROF_EXPORT_FOLDED_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

bool report_folded(const struct profile *profile, FILE *out, struct error *error);

#endif
