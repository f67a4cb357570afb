/* The timeline as Chrome trace events, for Perfetto. */
#ifndef EMUPROF_EXPORT_PERFETTO_H
#define EMUPROF_EXPORT_PERFETTO_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

bool report_perfetto(const struct profile *profile, FILE *out, struct error *error);

#endif
