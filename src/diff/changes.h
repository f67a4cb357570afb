/*
 * What differs between two profiles: their functions and trees united, and the change laid on
 * the functions that caused it. Every figure leaves idle out.
 */
#ifndef EMUPROF_DIFF_CHANGES_H
#define EMUPROF_DIFF_CHANGES_H

#include "base/error.h"
#include "profile/profile.h"

/* Figures come in pairs, indexed by these. */
enum {
    BASE,
    NEW,
    SIDES
};

/* A function of the source, with the clones and parts that a compiler made of it. */
struct changed_function {
    const char *name[SIDES]; /* without the compiler's suffixes; NULL on a side where it never ran */
    char *label;             /* for display: shortened, and with its file if the name is shared */
    const char *file;        /* or NULL */
    uint64_t self[SIDES];
    uint64_t total[SIDES];
    uint64_t calls[SIDES];
    uint64_t worst[SIDES]; /* its dearest call */

    /* The change in self is moved + blame, and all blames sum to the change in busy. */
    int64_t moved; /* came from other functions by inlining or its undoing; negative if it left */
    int64_t blame;
    uint32_t moved_with; /* the function with which it traded most, or PROFILE_NONE */
    uint32_t caller;     /* the one whose calls to it changed most, or PROFILE_NONE */
};

struct changed_context {
    const char *name;
    uint32_t index[SIDES]; /* in each profile, or PROFILE_NONE */
    uint32_t root;
    uint64_t busy[SIDES];
};

/* As profile_node: in depth-first order, and a context's root has no parent and no function. */
struct changed_node {
    uint32_t parent;
    uint32_t function;
    uint32_t context;
    uint64_t self[SIDES];
    uint64_t total[SIDES];
    uint64_t calls[SIDES];
};

struct changes {
    const struct profile *profile[SIDES]; /* borrowed */
    uint64_t busy[SIDES];

    struct changed_function *functions;
    size_t function_count;
    struct changed_context *contexts;
    size_t context_count;
    struct changed_node *nodes;
    size_t node_count;

    uint32_t *ranked; /* the functions that changed in self or calls, the most to blame first */
    size_t ranked_count;
    uint32_t path;       /* the deepest node that carries most of the change, or PROFILE_NONE */
    int64_t path_change; /* how much it carries */
};

#endif
