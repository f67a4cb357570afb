#include "base/ranking.h"

#include <stdlib.h>

#include "base/array.h"

static int heaviest_first(const void *first, const void *second)
{
    const struct rank *a = first;
    const struct rank *b = second;
    if (a->weight != b->weight)
        return ARRAY_ORDER(b->weight, a->weight);
    if (a->tie_weight != b->tie_weight)
        return ARRAY_ORDER(b->tie_weight, a->tie_weight);
    return ARRAY_ORDER(a->index, b->index);
}

void ranking_sort(struct rank *ranks, size_t count)
{
    if (count)
        qsort(ranks, count, sizeof *ranks, heaviest_first);
}
