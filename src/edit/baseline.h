/* A profile file for committing. */
#ifndef EMUPROF_EDIT_BASELINE_H
#define EMUPROF_EDIT_BASELINE_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

/*
 * It has what `diff` needs, without timelines, sites, frame lists or
 * anything that moves when code is relinked, and laid out so that a small change is a small diff.
 */
bool profile_write_baseline(const struct profile *profile, FILE *out, struct error *error);

#endif
