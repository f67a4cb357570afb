/* A call chain, put briefly. */
#ifndef EMUPROF_WORDS_CHAIN_H
#define EMUPROF_WORDS_CHAIN_H

#include "profile/profile.h"

/*
 * "[boot] main › parse ×3 › next", with the outer part of a long one left out. `names` is from
 * names_new. From malloc, or NULL without memory.
 */
char *chain_text(const struct profile *profile, char *const *names, uint32_t node);

/* The same with as many of the inner calls as fit in `width` characters, and at least one. */
char *chain_text_within(const struct profile *profile, char *const *names, uint32_t node,
                        size_t width);

/* Steps up from a node that is not a root, past its direct recursion, and gives how many steps. */
size_t chain_skip_repeats(const struct profile *profile, uint32_t *node);

#endif
