/* Finds the call path that carries most of a change. */
#include "changes/changes.h"

/* Below a function that is called more often, all is consequence. */
static bool is_where_calls_changed(const struct changes *changes, uint32_t node)
{
    const struct cause *cause = &changes->cause;
    return cause->by_calls && changes->nodes[node].function == cause->function &&
           changes_caller_at(changes, node) == cause->caller;
}

void changes_find_path(struct changes *changes)
{
    const struct node_total *shape = changes->totals[NEW].nodes;
    const struct changed_node *nodes = changes->nodes;
    int way = sides_sign(sides_change(changes->busy));
    int64_t greatest = way * sides_change(changes->busy);
    for (uint32_t first = 0, end = (uint32_t)changes->node_count; way && first < end;) {
        uint32_t best = first;
        for (uint32_t i = first; i < end; i = shape[i].end)
            best = way * nodes[i].net_total > way * nodes[best].net_total ? i : best;
        int64_t carried = way * nodes[best].net_total;
        if (carried <= greatest / 2)
            return;
        greatest = carried > greatest ? carried : greatest;
        changes->path = best;
        changes->path_change = nodes[best].net_total;
        if (is_where_calls_changed(changes, best))
            return;
        first = best + 1;
        end = shape[best].end;
    }
}
