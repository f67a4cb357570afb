/* Writing the profile file, which docs/profile-format.md describes. load/ reads it. */
#ifndef EMUPROF_FILE_FILE_H
#define EMUPROF_FILE_FILE_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

/* Checks the rules of profile.h. The error names the first that is broken. */
bool profile_check(const struct profile *profile, struct error *error);

/* The part of that which concerns the list of metrics. */
bool profile_check_metrics(const struct profile *profile, struct error *error);

/* Fails for a profile that profile_read would refuse, perhaps after writing it to `out`. */
bool profile_write(const struct profile *profile, FILE *out, struct error *error);

#endif
