/* A profile as the text that scenarios expect. All strings are from malloc. */
#ifndef EMUPROF_TESTS_CHAINS_OUTLINE_H
#define EMUPROF_TESTS_CHAINS_OUTLINE_H

#include "profile/profile.h"

/*
 * A line for each node, indented by depth: its name, its self count, "xN" unless it was entered
 * once, and "idle N" if any is. Exception 2, which pesters the scenarios, is left out.
 * With `only`, just the chains that lead to that function, and no instruction counts.
 */
char *outline_tree(const struct profile *profile, const char *only);

/* As outline_tree, for what one node calls. */
char *outline_callees(const struct profile *profile, uint32_t node);

/*
 * A line for each figure that is not in the tree:
 *   cost FUNCTION: CALLS calls, LEAST to MOST, SUM in all, worst ended at N
 *   longest CONTEXT: N
 *   stack CONTEXT: BYTES in CHAIN
 *   masked CHAIN: N from START, TIMES times
 *   sleep: TICKS
 */
char *outline_measures(const struct profile *profile);

#endif
