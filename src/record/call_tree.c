#include "record/call_tree.h"

#include <stdlib.h>

#include "base/array.h"

enum {
    FIRST_SLOTS = 1024
};

static void index_node(struct call_tree *tree, uint32_t node)
{
    if (call_node_parent(&tree->nodes[node]) != NO_NODE)
        *call_tree_slot(tree, tree->nodes[node].path) = node;
}

static bool resize_slots(struct call_tree *tree, size_t slot_count)
{
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(tree->slots);
    tree->slots = slots;
    tree->slot_mask = (uint32_t)slot_count - 1;
    tree->slot_shift = 64 - (uint32_t)__builtin_popcount(tree->slot_mask);
    for (uint32_t node = 1; node < tree->count; node++)
        index_node(tree, node);
    return true;
}

bool call_tree_init(struct call_tree *tree)
{
    *tree = (struct call_tree){.count = 1};
    return ARRAY_RESERVE(tree->nodes, tree->capacity, 1) && resize_slots(tree, FIRST_SLOTS);
}

uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t function)
{
    size_t slot_count = (size_t)tree->slot_mask + 1;
    if (!ARRAY_RESERVE(tree->nodes, tree->capacity, tree->count + 1) ||
        !ARRAY_RESERVE(tree->extras, tree->extra_capacity, tree->count + 1) ||
        (tree->count * 4 > slot_count && !resize_slots(tree, slot_count * 2)))
        return NO_NODE;
    uint32_t node = (uint32_t)tree->count++;
    tree->nodes[node].path = map_pair(parent, function);
    index_node(tree, node);
    return node;
}

uint32_t call_tree_add_above(struct call_tree *tree, uint32_t root, uint32_t function)
{
    uint32_t above = call_tree_add(tree, NO_NODE, call_node_function(&tree->nodes[root]));
    if (above != NO_NODE) {
        tree->nodes[root].path = map_pair(above, function);
        index_node(tree, root);
    }
    return above;
}

void call_tree_free(struct call_tree *tree)
{
    free(tree->nodes);
    free(tree->extras);
    free(tree->slots);
}
