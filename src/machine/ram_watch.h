/*
 * Finds which words of a copy's RAM have changed, thousands of times over. RAM is megabytes, of
 * which waiting firmware touches a few chunks. So only chunks that are known to change are compared
 * each time, and a sweep now and then holds the others against the machine that was copied.
 */
#ifndef EMUPROF_MACHINE_RAM_WATCH_H
#define EMUPROF_MACHINE_RAM_WATCH_H

#include "base/map.h"
#include "machine/memory.h"

#define RAM_WATCH_CHUNK 4096 /* every region is a whole number of these */

struct watched_chunk {
    uint32_t address;
    const uint8_t *bytes;
    uint8_t before[RAM_WATCH_CHUNK];
};

/* A zeroed one watches nothing. It keeps its chunks from one copy to the next. */
struct ram_watch {
    struct watched_chunk *chunks;
    size_t count;
    size_t capacity;
    struct map by_address;
    uint64_t digest; /* the same whenever the watched words are, as of the last comparison */
};

typedef void ram_change_handler(void *user, uint32_t address, uint32_t difference);

/* From now on it watches this memory. */
void ram_watch_begin(struct ram_watch *watch, const struct memory *memory);

/* Reports each watched word that has changed since the last call. */
void ram_watch_compare(struct ram_watch *watch, ram_change_handler *handler, void *user);

/* Watches every other chunk that differs from the original's. Gives false if there were none. */
bool ram_watch_sweep(struct ram_watch *watch, const struct memory *memory,
                     const struct memory *original);

void ram_watch_free(struct ram_watch *watch);

#endif
