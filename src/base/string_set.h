/* Numbers distinct strings in the order in which they first come. A zeroed set is empty. */
#ifndef EMUPROF_BASE_STRING_SET_H
#define EMUPROF_BASE_STRING_SET_H

#include "base/map.h"

struct string_set {
    char **items;
    size_t count;
    size_t capacity;
    struct map by_hash;
};

/* Takes a string from malloc, and gives its number. NULL, or no memory, gives MAP_ABSENT. */
uint32_t string_set_take(struct string_set *set, char *text);

void string_set_free(struct string_set *set);

#endif
