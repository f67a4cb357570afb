/* The callgrind format, for KCachegrind and callgrind_annotate. */
#ifndef EMUPROF_EXPORT_CALLGRIND_H
#define EMUPROF_EXPORT_CALLGRIND_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

bool report_callgrind(const struct profile *profile, FILE *out, struct error *error);

#endif
