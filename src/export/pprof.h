/* pprof's format: a gzipped protocol buffer. */
#ifndef EMUPROF_EXPORT_PPROF_H
#define EMUPROF_EXPORT_PPROF_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

bool report_pprof(const struct profile *profile, FILE *out, struct error *error);

#endif
