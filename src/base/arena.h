/*
 * Arrays that are freed together. Take any number, test `failed` once, and use them only if it is
 * not set. A zeroed arena is empty.
 */
#ifndef EMUPROF_BASE_ARENA_H
#define EMUPROF_BASE_ARENA_H

#include "base/array.h"

struct arena {
    void **blocks;
    size_t count;
    size_t capacity;
    bool failed;
};

/* Makes memory from malloc the arena's, and gives it back. NULL, or no memory, gives NULL. */
void *arena_take(struct arena *arena, void *block);

/* Zeroed items of that type. */
#define ARENA_NEW(arena, type, count) ((type *)arena_take(arena, array_new(count, sizeof(type))))

void arena_free(struct arena *arena);

#endif
