/* Builds a profile's nodes from call paths that come in any order. A zeroed tree is empty. */
#ifndef EMUPROF_PROFILE_TREE_H
#define EMUPROF_PROFILE_TREE_H

#include "base/map.h"
#include "profile/profile.h"

struct tree {
    struct profile_node *nodes; /* in the order of their making; the caller adds the weights */
    size_t count;
    size_t capacity;
    struct map by_path;
    struct metric metric;  /* by whose rule weights are added */
    struct others *others; /* where other metrics are added; NULL leaves them out */
};

/* Both find the node or make it. They give PROFILE_NONE without memory, and may move `nodes`. */
uint32_t tree_root(struct tree *tree, uint32_t context);
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t function);

/* The same for another tree's node, under `parent` if it has one; then adds its weights. */
uint32_t tree_copy(struct tree *tree, uint32_t parent, struct profile_node node);

/* Adds the self, idle and calls of `weights` to a node. */
void tree_add(struct tree *tree, uint32_t node, const struct profile_node *weights);

/*
 * Replaces the profile's nodes with the tree's, depth first, roots in the order of their contexts
 * and siblings in that of their functions. Each of the profile's contexts gets its root, made here
 * if it has none. Gives each tree node's new index, in an array from malloc; or NULL without
 * memory, with the profile as it was. The tree is freed either way.
 */
uint32_t *tree_finish(struct tree *tree, struct profile *profile);

void tree_free(struct tree *tree);

/*
 * Passes every node index outside profile->nodes through `new_index`: the stop, stacks, masked
 * stretches, timelines and recorded frames. Entries that come to name one node are joined, and
 * those that come to name PROFILE_NONE are dropped.
 */
void tree_redirect(struct profile *profile, const uint32_t *new_index);

/* tree_finish and then tree_redirect, for a profile that already refers to the tree's nodes. */
bool tree_install(struct tree *tree, struct profile *profile);

/* Puts the longest first. */
void tree_sort_masked(struct profile *profile);

/* Drops the functions that nothing refers to, keeping the order. Gives false without memory. */
bool tree_drop_unused_functions(struct profile *profile);

#endif
