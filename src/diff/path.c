/*
 * Finds the call path that carries most of a change. Comparing the two trees node by node would
 * not do, since inlining moves whole subtrees. So each function's blame is shared among the paths
 * on which it changed that way, and the path follows the blame.
 */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "diff/changes.h"

static double claim_of(const struct changes *changes, const struct changed_node *node)
{
    if (node->parent == PROFILE_NONE)
        return 0;
    const struct changed_function *function = &changes->functions[node->function];
    int way = sides_sign(function->blame);
    if (way != sides_sign(sides_change(function->self)))
        return (double)node->self[BASE] + (double)node->self[NEW];
    return fmax(0, way * (double)sides_change(node->self));
}

/* Fills `carried` with the blame that lies at or below each node. */
static void share_blame(const struct changes *changes, double *claims, double *carried)
{
    for (size_t i = 0; i < changes->node_count; i++) {
        if (changes->nodes[i].parent != PROFILE_NONE)
            claims[changes->nodes[i].function] += claim_of(changes, &changes->nodes[i]);
    }
    for (size_t i = changes->node_count; i--;) {
        const struct changed_node *node = &changes->nodes[i];
        double claim = claim_of(changes, node);
        if (claim > 0)
            carried[i] +=
                (double)changes->functions[node->function].blame * (claim / claims[node->function]);
        if (node->parent != PROFILE_NONE)
            carried[node->parent] += carried[i];
    }
}

static void follow_blame(struct changes *changes, const double *carried)
{
    const struct node_total *shape = changes->totals[NEW].nodes;
    int way = sides_sign(sides_change(changes->busy));
    double greatest = way * (double)sides_change(changes->busy);
    for (uint32_t first = 0, end = (uint32_t)changes->node_count; way && first < end;) {
        uint32_t best = first;
        for (uint32_t i = first; i < end; i = shape[i].end)
            best = way * carried[i] > way * carried[best] ? i : best;
        if (way * carried[best] <= greatest / 2)
            return;
        greatest = fmax(greatest, way * carried[best]);
        changes->path = best;
        changes->path_change = llround(carried[best]);
        first = best + 1;
        end = shape[best].end;
    }
}

bool changes_find_path(struct changes *changes)
{
    double *claims = array_new(changes->function_count, sizeof *claims);
    double *carried = array_new(changes->node_count, sizeof *carried);
    bool ok = claims && carried;
    if (ok) {
        share_blame(changes, claims, carried);
        follow_blame(changes, carried);
    }
    free(claims);
    free(carried);
    return ok;
}
