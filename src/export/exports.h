/* A profile in the formats of other tools. docs/exports.md describes each. */
#ifndef EMUPROF_EXPORT_EXPORTS_H
#define EMUPROF_EXPORT_EXPORTS_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

/* For KCachegrind and callgrind_annotate. */
bool report_callgrind(const struct profile *profile, FILE *out, struct error *error);

/* Folded stacks, as flamegraph.pl reads them: a line for each call path, with its self. */
bool report_folded(const struct profile *profile, FILE *out, struct error *error);

/* The timeline as Chrome trace events. */
bool report_perfetto(const struct profile *profile, FILE *out, struct error *error);

/* A gzipped protocol buffer. */
bool report_pprof(const struct profile *profile, FILE *out, struct error *error);

#endif
