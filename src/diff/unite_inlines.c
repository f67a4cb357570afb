/* Lays both profiles' trees of inlined code on one, for each matched function. */
#include <stdlib.h>

#include "base/array.h"
#include "base/hash.h"
#include "diff/changes.h"
#include "profile/tree.h"
#include "query/inlines.h"

/* In this tree a function takes the place of a context, and an inlined name that of a function. */
struct planting {
    struct tree tree;
    struct map names;
    struct inlines inlines[SIDES];
    uint32_t *planted[SIDES];
};

static uint32_t plant_inlined(struct planting *planting, uint32_t parent, const char *name)
{
    uint64_t key = hash_string(0, name);
    uint32_t number = map_get(&planting->names, key);
    if (number == MAP_ABSENT) {
        number = (uint32_t)planting->names.count;
        if (!map_put(&planting->names, key, number))
            return PROFILE_NONE;
    }
    return tree_child(&planting->tree, parent, number);
}

static bool plant(struct planting *planting, const struct changes *changes, int side)
{
    struct inlines *inlines = &planting->inlines[side];
    if (!inlines_compute(inlines, changes->profile[side]))
        return false;
    uint32_t *planted = planting->planted[side] = array_new(inlines->count, sizeof *planted);
    for (size_t i = 0; planted && i < inlines->count; i++) {
        const struct inline_node *node = &inlines->nodes[i];
        planted[i] = node->parent == PROFILE_NONE
                         ? tree_root(&planting->tree, changes->of_function[side][node->function])
                         : plant_inlined(planting, planted[node->parent], node->name);
        if (planted[i] == PROFILE_NONE)
            return false;
    }
    return planted != NULL;
}

static void weigh(struct changes *changes, const struct planting *planting, int side,
                  const uint32_t *place)
{
    for (size_t i = 0; i < planting->inlines[side].count; i++) {
        const struct inline_node *from = &planting->inlines[side].nodes[i];
        uint32_t at = place[planting->planted[side][i]];
        struct changed_inline *node = &changes->inlines[at];
        node->name = from->depth ? from->name : NULL;
        node->function = changes->of_function[side][from->function];
        node->depth = from->depth;
        node->self[side] += from->self;
        node->total[side] += from->total;
        if (!from->depth)
            changes->functions[node->function].inlined = at;
    }
}

bool changes_unite_inlines(struct changes *changes)
{
    struct planting planting = {0};
    struct profile shape = {0};
    uint32_t *place = plant(&planting, changes, BASE) && plant(&planting, changes, NEW)
                          ? tree_finish(&planting.tree, &shape)
                          : NULL;
    changes->inlines = place ? array_new(shape.node_count, sizeof *changes->inlines) : NULL;
    for (int side = 0; side < SIDES; side++) {
        if (changes->inlines) {
            changes->inline_count = shape.node_count;
            weigh(changes, &planting, side, place);
        }
        inlines_free(&planting.inlines[side]);
        free(planting.planted[side]);
    }
    tree_free(&planting.tree);
    map_free(&planting.names);
    free(shape.nodes);
    free(place);
    return changes->inlines != NULL;
}
