/* Who calls whom, summed over call paths. */
#ifndef EMUPROF_QUERY_CALLS_H
#define EMUPROF_QUERY_CALLS_H

#include "query/totals.h"

/* What ran in folded call paths counts as called by the FOLD function. */
struct call_edge {
    uint32_t caller; /* a function, or function_count plus the context for an outermost call */
    uint32_t callee;
    uint64_t count;
    uint64_t cost; /* recursive calls add none, so a function's incoming calls give its total */
};

/* Sorted by caller, then callee. From malloc, or NULL without memory. */
struct call_edge *calls_find(const struct profile *profile, const struct totals *totals,
                             size_t *count);

#endif
