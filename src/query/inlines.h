/* Each function's tree of inlined code. Exact for the function, summed over its callers. */
#ifndef EMUPROF_QUERY_INLINES_H
#define EMUPROF_QUERY_INLINES_H

#include "profile/profile.h"

/* A root stands for the ELF function. Copies of one function under one parent share a node. */
struct inline_node {
    const char *name;  /* borrowed from the profile */
    uint32_t function; /* the ELF function that holds it */
    uint32_t parent;   /* PROFILE_NONE at a root */
    uint32_t depth;    /* 0 at a root */
    uint32_t end;      /* the first node after its subtree */
    uint32_t file;     /* where it was written, or PROFILE_NONE */
    uint32_t line;     /* one of its lines there that ran, or 0 */
    uint64_t self;
    uint64_t total; /* with what is inlined in it, and without what it calls */
};

/* Depth first, siblings in the order of their names. Empty if the profile has no sites. */
struct inlines {
    struct inline_node *nodes;
    size_t count;
    uint32_t *roots; /* parallels profile->functions; PROFILE_NONE for a function with no sites */
};

/* Gives false without memory. The result may be freed either way. */
bool inlines_compute(struct inlines *inlines, const struct profile *profile);
void inlines_free(struct inlines *inlines);

#endif
