/* The few call paths that tell how one core's busy instructions were spent, and when. */
#ifndef EMUPROF_QUERY_PHASES_H
#define EMUPROF_QUERY_PHASES_H

#include "query/totals.h"

enum {
    PHASES_MOST = 24,
    PHASES_MOST_CELLS = 64
};

struct phase {
    uint32_t node;   /* PROFILE_NONE for all the contexts that have no phase of their own */
    uint32_t opened; /* the node whose children are listed below it, past any mere wrappers */
    uint32_t parent; /* a phase, or PROFILE_NONE */
    uint32_t level;
    uint64_t busy;  /* exact, from the tree */
    uint64_t start; /* its first place on the timeline, or UINT64_MAX if no sample fell in it */
    double cells[PHASES_MOST_CELLS]; /* its part, from 0 to 1, of each equal slice of busy */
};

/* Each comes after its parent, and siblings are in the order in which they began. */
struct phases {
    struct phase items[PHASES_MOST];
    size_t count;
    uint64_t busy;
};

/* Opens big phases into their parts, and leaves out those under 1%. Gives false without memory. */
bool phases_find(struct phases *phases, const struct profile *profile, const struct totals *totals,
                 uint32_t core, size_t cell_count);

#endif
