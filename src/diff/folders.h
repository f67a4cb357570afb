/* The profiles of two folders, paired by their paths within them. */
#ifndef EMUPROF_DIFF_FOLDERS_H
#define EMUPROF_DIFF_FOLDERS_H

#include "base/error.h"
#include "words/words.h"

#define PROFILE_ENDING ".emuprof.json"

bool folder_exists(const char *path);

/*
 * Lists each profile that is in or below either folder, once and in order, by its path from
 * there. A folder with none is an error.
 */
bool folders_list(struct sentences *names, const char *base, const char *new, struct error *error);

/* A profile's path without its ending, from malloc. */
char *folders_profile_name(const char *path);

#endif
