/* Reading a profile file of any version. */
#ifndef EMUPROF_LOAD_LOAD_H
#define EMUPROF_LOAD_LOAD_H

#include "base/error.h"
#include "profile/profile.h"

/*
 * Both give a profile that keeps every rule of profile.h, so that no reader need check an index
 * or a sum; or else a zeroed one, and an error that names the file and the cause.
 */
bool profile_read(struct profile *profile, const char *path, struct error *error);
bool profile_parse(struct profile *profile, const char *data, size_t size, const char *path,
                   struct error *error);

#endif
