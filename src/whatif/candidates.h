/* Which code is worth an experiment. */
#ifndef EMUPROF_WHATIF_CANDIDATES_H
#define EMUPROF_WHATIF_CANDIDATES_H

#include <regex.h>

#include "whatif/whatif.h"

struct selection {
    const struct whatif_options *options;
    regex_t *patterns;
    size_t count;
};

/* Compiles the patterns. Free the selection either way. */
bool selection_open(struct selection *selection, const struct whatif_options *options,
                    struct error *error);
void selection_free(struct selection *selection);

/* From the result's profile: the busiest that the patterns allow, the busiest first. */
bool candidates_choose(struct whatif *whatif, const struct selection *selection,
                       struct error *error);

void candidate_free(struct whatif_candidate *candidate);

#endif
