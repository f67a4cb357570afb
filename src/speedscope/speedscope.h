/* A speedscope file: each context's timeline, and the exact tree by weight. */
#ifndef EMUPROF_SPEEDSCOPE_SPEEDSCOPE_H
#define EMUPROF_SPEEDSCOPE_SPEEDSCOPE_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

bool report_speedscope(const struct profile *profile, FILE *out, struct error *error);

#endif
