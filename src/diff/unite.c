/* Lays two matched profiles on one set of functions, contexts and nodes. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "diff/changes.h"
#include "diff/match.h"
#include "names/stem.h"
#include "profile/tree.h"
#include "query/names.h"

static void add_function(struct changes *changes, int side, const struct routine *routine)
{
    struct changed_function *function = &changes->functions[changes->function_count++];
    *function = (struct changed_function){.file = routine->file,
                                          .moved_with = PROFILE_NONE,
                                          .outlined = strcmp(routine->name, STEM_OUTLINED) == 0,
                                          .caller = PROFILE_NONE,
                                          .inlined = PROFILE_NONE};
    function->name[side] = routine->name;
    if (routine->partner != PROFILE_NONE)
        function->name[!side] = changes->routines[!side].items[routine->partner].name;
}

/* The new profile's routines keep their indices, and those that only the base has follow. */
static bool unite_functions(struct changes *changes)
{
    const struct routines *routines = changes->routines;
    uint32_t *of_base = array_new(routines[BASE].count, sizeof *of_base);
    changes->functions =
        array_new(routines[BASE].count + routines[NEW].count, sizeof *changes->functions);
    for (int side = 0; side < SIDES; side++)
        changes->of_function[side] =
            array_new(changes->profile[side]->function_count, sizeof(uint32_t));
    if (!of_base || !changes->functions || !changes->of_function[BASE] ||
        !changes->of_function[NEW]) {
        free(of_base);
        return false;
    }

    for (size_t i = 0; i < routines[NEW].count; i++)
        add_function(changes, NEW, &routines[NEW].items[i]);
    for (size_t i = 0; i < routines[BASE].count; i++) {
        of_base[i] = routines[BASE].items[i].partner;
        if (of_base[i] == PROFILE_NONE) {
            of_base[i] = (uint32_t)changes->function_count;
            add_function(changes, BASE, &routines[BASE].items[i]);
        }
    }
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < changes->profile[side]->function_count; i++) {
            uint32_t routine = routines[side].of_function[i];
            changes->of_function[side][i] = side == BASE ? of_base[routine] : routine;
        }
    }
    free(of_base);
    return true;
}

/* Gives the united profiles their functions, which they share, and which borrow their strings. */
static bool describe_functions(struct changes *changes)
{
    size_t count = changes->function_count;
    struct profile *united = &changes->united[NEW];
    united->functions = array_new(count, sizeof *united->functions);
    united->files = array_new(count, sizeof *united->files);
    if (!united->functions || !united->files)
        return false;
    united->function_count = united->file_count = count;
    united->images = changes->profile[NEW]->images;
    united->image_count = changes->profile[NEW]->image_count;

    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < changes->profile[side]->function_count; i++) {
            const struct profile_function *source = &changes->profile[side]->functions[i];
            uint32_t index = changes->of_function[side][i];
            struct changed_function *function = &changes->functions[index];
            united->functions[index] = *source;
            united->functions[index].name = (char *)changes_name(function);
            united->functions[index].file = function->file ? index : PROFILE_NONE;
            united->files[index].path = (char *)function->file;
            if (source->cost.most > function->worst[side])
                function->worst[side] = source->cost.most;
        }
    }

    changes->labels = names_new(united, NAMES_SHORT);
    for (size_t i = 0; changes->labels && i < count; i++)
        changes->functions[i].label = changes->labels[i];
    return changes->labels != NULL;
}

static bool unite_contexts(struct changes *changes)
{
    const struct profile *base = changes->profile[BASE];
    const struct profile *new = changes->profile[NEW];
    uint32_t *in_base = match_contexts(changes->routines);
    struct changed_context *contexts = changes->contexts =
        array_new(base->context_count + new->context_count, sizeof *contexts);
    if (!in_base || !contexts) {
        free(in_base);
        return false;
    }

    for (uint32_t i = 0; i < base->context_count; i++)
        contexts[i] = (struct changed_context){base->contexts[i].name, {i, PROFILE_NONE}, 0, {0}};
    changes->context_count = base->context_count;
    for (uint32_t i = 0; i < new->context_count; i++) {
        size_t at = in_base[i] == PROFILE_NONE ? changes->context_count++ : in_base[i];
        contexts[at] = (struct changed_context){new->contexts[i].name, {in_base[i], i}, 0, {0}};
    }
    free(in_base);

    struct profile *united = &changes->united[NEW];
    united->context_count = changes->context_count;
    united->contexts = array_new(united->context_count, sizeof *united->contexts);
    for (size_t i = 0; united->contexts && i < united->context_count; i++)
        united->contexts[i].name = (char *)contexts[i].name;
    return united->contexts != NULL;
}

/* Notes the tree's node for each of the side's. */
static bool plant(const struct changes *changes, int side, struct tree *tree, uint32_t *planted)
{
    const struct profile *profile = changes->profile[side];
    for (uint32_t i = 0; i < changes->context_count; i++) {
        uint32_t context = changes->contexts[i].index[side];
        if (context != PROFILE_NONE)
            planted[profile->contexts[context].root] = tree_root(tree, i);
    }
    for (size_t i = 0; i < profile->node_count; i++) {
        const struct profile_node *node = &profile->nodes[i];
        if (node->parent != PROFILE_NONE)
            planted[i] = routines_continues(&changes->routines[side], node)
                             ? planted[node->parent]
                             : tree_child(tree, planted[node->parent],
                                          changes->of_function[side][node->function]);
        if (planted[i] == PROFILE_NONE)
            return false;
    }
    return true;
}

static bool weigh(struct changes *changes, int side, const uint32_t *planted, const uint32_t *place)
{
    const struct profile *profile = changes->profile[side];
    const struct routines *routines = &changes->routines[side];
    struct profile *united = &changes->united[side];
    united->metric = profile->metric;
    for (size_t i = 0; i < profile->node_count; i++) {
        const struct profile_node *node = &profile->nodes[i];
        struct profile_node *sum = &united->nodes[place[planted[i]]];
        sum->self = metric_combine(&profile->metric, sum->self, node->self);
        sum->idle += node->idle;
        if (node->parent != PROFILE_NONE && !routines_continues(routines, node))
            sum->calls += node->calls;
    }

    uint32_t stop = profile->stop.node;
    changes->stop[side] = stop == PROFILE_NONE ? PROFILE_NONE : place[planted[stop]];

    united->folds = array_new(profile->fold_count, sizeof *united->folds);
    for (size_t i = 0; united->folds && i < profile->fold_count; i++) {
        struct profile_fold fold = profile->folds[i];
        if (routines->is_piece[fold.function] &&
            !routines->items[routines->of_function[fold.function]].only_pieces)
            fold.total = fold.total_idle = fold.calls = 0;
        fold.function = changes->of_function[side][fold.function];
        fold.context = united->nodes[place[planted[profile->contexts[fold.context].root]]].context;
        united->folds[united->fold_count++] = fold;
    }
    return united->folds && totals_compute(&changes->totals[side], united);
}

static bool copy_shape(struct changes *changes)
{
    struct profile *base = &changes->united[BASE];
    *base = changes->united[NEW];
    base->nodes = array_copy(base->nodes, base->node_count, sizeof *base->nodes);
    return base->nodes != NULL;
}

static bool unite_trees(struct changes *changes)
{
    struct tree tree = {0};
    uint32_t *planted[SIDES];
    bool ok = true;
    for (int side = 0; side < SIDES; side++) {
        planted[side] = array_new(changes->profile[side]->node_count, sizeof(uint32_t));
        ok = ok && planted[side] && plant(changes, side, &tree, planted[side]);
    }
    uint32_t *place = ok ? tree_finish(&tree, &changes->united[NEW]) : NULL;
    ok = place && copy_shape(changes) && weigh(changes, BASE, planted[BASE], place) &&
         weigh(changes, NEW, planted[NEW], place);
    tree_free(&tree);
    free(place);
    free(planted[BASE]);
    free(planted[NEW]);
    return ok;
}

static void take_figures(struct changes *changes, int side)
{
    const struct profile *united = &changes->united[side];
    const struct totals *totals = &changes->totals[side];
    changes->busy[side] = totals->all - totals->idle;
    for (size_t i = 0; i < changes->node_count; i++) {
        const struct profile_node *from = &united->nodes[i];
        struct changed_node *node = &changes->nodes[i];
        node->parent = from->parent;
        node->function = from->function;
        node->context = from->context;
        node->self[side] = from->self - from->idle;
        node->total[side] = totals->nodes[i].total - totals->nodes[i].idle;
        node->calls[side] = from->calls;
    }
    for (size_t i = 0; i < changes->function_count; i++) {
        const struct function_total *from = &totals->functions[i];
        changes->functions[i].self[side] = from->self - from->idle;
        changes->functions[i].total[side] = from->total - from->total_idle;
        changes->functions[i].calls[side] = from->calls;
    }
    for (size_t i = 0; i < changes->context_count; i++) {
        struct changed_context *context = &changes->contexts[i];
        context->root = united->contexts[i].root;
        context->busy[side] = changes->nodes[context->root].total[side];
    }
}

bool changes_unite(struct changes *changes)
{
    if (!unite_functions(changes) || !describe_functions(changes) || !unite_contexts(changes) ||
        !unite_trees(changes))
        return false;
    changes->nodes = array_new(changes->united[NEW].node_count, sizeof *changes->nodes);
    if (!changes->nodes)
        return false;
    changes->node_count = changes->united[NEW].node_count;
    take_figures(changes, BASE);
    take_figures(changes, NEW);
    return true;
}
