#include "query/calls.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/map.h"

static int by_caller(const void *first, const void *second)
{
    const struct call_edge *a = first;
    const struct call_edge *b = second;
    return ARRAY_ORDER(map_pair(a->caller, a->callee), map_pair(b->caller, b->callee));
}

static size_t list_edges(struct call_edge *edges, const struct profile *profile,
                         const struct totals *totals)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->node_count; i++) {
        const struct profile_node *node = &profile->nodes[i];
        const struct node_total *sum = &totals->nodes[i];
        if (node->parent == PROFILE_NONE)
            continue;
        uint32_t caller = profile->nodes[node->parent].function;
        if (caller == PROFILE_NONE)
            caller = (uint32_t)profile->function_count + node->context;
        edges[count++] = (struct call_edge){caller, node->function, node->calls,
                                            sum->outermost ? sum->total : 0};
    }
    uint32_t folded = 0;
    while (folded < profile->function_count &&
           profile->functions[folded].kind != PROFILE_FUNCTION_FOLD)
        folded++;
    for (size_t i = 0; i < profile->fold_count; i++) {
        const struct profile_fold *fold = &profile->folds[i];
        edges[count++] = (struct call_edge){folded, fold->function, fold->calls, fold->total};
    }
    return count;
}

struct call_edge *calls_find(const struct profile *profile, const struct totals *totals,
                             size_t *count)
{
    struct call_edge *edges = array_new(profile->node_count + profile->fold_count, sizeof *edges);
    if (!edges)
        return NULL;
    size_t listed = list_edges(edges, profile, totals);
    qsort(edges, listed, sizeof *edges, by_caller);
    *count = 0;
    for (size_t i = 0; i < listed; i++) {
        struct call_edge *last = *count ? &edges[*count - 1] : NULL;
        if (last && by_caller(last, &edges[i]) == 0) {
            last->count += edges[i].count;
            last->cost = metric_combine(&profile->metric, last->cost, edges[i].cost);
        } else {
            edges[(*count)++] = edges[i];
        }
    }
    return edges;
}
