/* Parsed JSON as a profile. */
#ifndef EMUPROF_LOAD_DECODE_BY_SCHEMA_H
#define EMUPROF_LOAD_DECODE_BY_SCHEMA_H

#include <jansson.h>

#include "base/error.h"
#include "profile/profile.h"

/* Fills a zeroed profile, in part if it fails. Checks types; profile_check does the rest. */
bool profile_decode(struct profile *profile, const json_t *root, struct error *error);

#endif
