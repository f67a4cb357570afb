/* What outputs call each function: its name, made unique where two functions share one. */
#ifndef EMUPROF_QUERY_NAMES_H
#define EMUPROF_QUERY_NAMES_H

#include "names/shorten.h"
#include "profile/profile.h"

enum names_style {
    NAMES_FULL, /* "init", or "init (uart.c)" beside another init */
    NAMES_SHORT /* as names_shorten, but short overloads keep their parameters */
};

/* Parallels profile->functions, and ends with NULL. Gives NULL without memory. */
char **names_new(const struct profile *profile, enum names_style style);
void names_free(char **names);

#endif
