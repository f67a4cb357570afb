#include "base/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool array_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed > SIZE_MAX / 2 / item_size)
        return false;
    size_t grown = *capacity ? *capacity : 8;
    while (grown < needed)
        grown *= 2;

    char *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    memset(items + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}

void *array_new(size_t count, size_t item_size)
{
    return calloc(count ? count : 1, item_size);
}

void *array_copy(const void *items, size_t count, size_t item_size)
{
    void *copy = array_new(count, item_size);
    if (copy && count)
        memcpy(copy, items, count * item_size);
    return copy;
}
