/* The profile file, which docs/profile-format.md describes. */
#ifndef EMUPROF_FILE_FILE_H
#define EMUPROF_FILE_FILE_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

/*
 * Both give a profile that keeps every rule of profile.h, so that no reader need check an index
 * or a sum; or else a zeroed one, and an error that names the file and the cause.
 */
bool profile_read(struct profile *profile, const char *path, struct error *error);
bool profile_parse(struct profile *profile, const char *data, size_t size, const char *path,
                   struct error *error);

/* Checks the rules of profile.h. The error names the first that is broken. */
bool profile_check(const struct profile *profile, struct error *error);

/* The part of that which concerns the list of metrics. */
bool profile_check_metrics(const struct profile *profile, struct error *error);

/* Fails for a profile that profile_read would refuse, perhaps after writing it to `out`. */
bool profile_write(const struct profile *profile, FILE *out, struct error *error);

/*
 * The same format, for committing: what `diff` needs, without timelines, sites, frame lists or
 * anything that moves when code is relinked, and laid out so that a small change is a small diff.
 */
bool profile_write_baseline(const struct profile *profile, FILE *out, struct error *error);

#endif
