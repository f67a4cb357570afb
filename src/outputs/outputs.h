/* What a finished run leaves behind. Each writer gives false with an error. */
#ifndef EMUPROF_OUTPUTS_OUTPUTS_H
#define EMUPROF_OUTPUTS_OUTPUTS_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

/* A NULL path leaves that file out. */
struct output_paths {
    const char *data;
    const char *speedscope;
    const char *html;
};

/*
 * Writes every file that it can, whole, then prints the tables and the paths of those written,
 * unless `tables` is NULL. With `embed_source`, source text is first read into the profile.
 */
bool outputs_write(struct profile *profile, const struct output_paths *paths, bool embed_source,
                   FILE *tables, struct error *error);

/* Prints each of words_caveats as a line, for an output that has no tables to show them in. */
bool outputs_print_caveats(const struct profile *profile, FILE *out, struct error *error);

#endif
