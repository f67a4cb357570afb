/* A profile as JSON text. */
#ifndef EMUPROF_FILE_ENCODE_H
#define EMUPROF_FILE_ENCODE_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

/* Unique texts that stand for indices, each array parallel to the profile's. */
struct profile_ids {
    char **functions;
    char **files;
};

/* With `ids` NULL, every reference is an index. Fails for a file too large to read. */
bool profile_encode(const struct profile *profile, const struct profile_ids *ids, FILE *out,
                    struct error *error);

#endif
