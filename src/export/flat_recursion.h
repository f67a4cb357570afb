/*
 * The tree with deep recursion taken out, for formats that repeat a whole chain many times and
 * would otherwise grow with the square of its depth. Each function's self and total stay exact.
 */
#ifndef EMUPROF_EXPORT_FLAT_RECURSION_H
#define EMUPROF_EXPORT_FLAT_RECURSION_H

#include "profile/tree.h"
#include "words/words.h"

enum {
    SHALLOW_DEPTH = 200
};

/* Below that depth, a chain leaves out callers that it already holds. */
struct shallow {
    struct tree tree; /* parents come before their children */
    uint32_t *of_node;
};

/* Adds a caveat if any chain was cut. Gives false without memory; free the result either way. */
bool shallow_build(struct shallow *shallow, const struct profile *profile,
                   struct sentences *caveats);
void shallow_free(struct shallow *shallow);

#endif
