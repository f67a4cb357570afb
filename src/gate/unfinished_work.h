/* Whether two runs got equally far, where their reasons for stopping do not prove it. */
#ifndef EMUPROF_GATE_UNFINISHED_WORK_H
#define EMUPROF_GATE_UNFINISHED_WORK_H

#include "gate/gate.h"

/*
 * Refuses runs that ended in different places, and notes if the new one may have hung.
 * For runs that went idle or have no reason, it marks each node whose figures could depend on where
 * they ended, in an array from malloc. Otherwise that is NULL.
 */
bool unfinished_work_find(struct diff *diff, bool **unfinished);

/* Says that the verdict turns on such a node of that function, and what would settle it. */
void unfinished_work_explain(const struct diff *diff, const char *function, struct error *why);

#endif
