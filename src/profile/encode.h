/* A profile as JSON text. */
#ifndef EMUPROF_PROFILE_ENCODE_H
#define EMUPROF_PROFILE_ENCODE_H

#include <stdio.h>

#include "profile/profile.h"

/* Unique texts that stand for indices, each array parallel to the profile's. */
struct profile_ids {
    char **functions;
    char **files;
};

/* With `ids` NULL, every reference is an index. Gives false without memory. */
bool profile_encode(const struct profile *profile, const struct profile_ids *ids, FILE *out);

#endif
