#include "machine/ram_watch.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"

enum {
    WORD = 4,
    LINE = 128 /* a changed chunk is mostly unchanged, and is passed over by so much at a time */
};

static void take_snapshot(struct watched_chunk *chunk, const struct memory *memory)
{
    chunk->bytes = memory_readable(memory, chunk->address, RAM_WATCH_CHUNK);
    memcpy(chunk->before, chunk->bytes, RAM_WATCH_CHUNK);
}

void ram_watch_begin(struct ram_watch *watch, const struct memory *memory)
{
    for (size_t i = 0; i < watch->count; i++)
        take_snapshot(&watch->chunks[i], memory);
}

static void compare_line(struct ram_watch *watch, struct watched_chunk *chunk, uint32_t line,
                         ram_change_handler *handler, void *user)
{
    if (memcmp(chunk->before + line, chunk->bytes + line, LINE) == 0)
        return;
    for (uint32_t at = line; at < line + LINE; at += WORD) {
        uint32_t address = chunk->address + at;
        uint32_t before = little_word(chunk->before + at);
        uint32_t after = little_word(chunk->bytes + at);
        if (after == before)
            continue;
        watch->digest ^=
            map_scatter(map_pair(address, before)) ^ map_scatter(map_pair(address, after));
        handler(user, address, after - before);
    }
    memcpy(chunk->before + line, chunk->bytes + line, LINE);
}

void ram_watch_compare(struct ram_watch *watch, ram_change_handler *handler, void *user)
{
    for (size_t i = 0; i < watch->count; i++) {
        struct watched_chunk *chunk = &watch->chunks[i];
        if (memcmp(chunk->before, chunk->bytes, RAM_WATCH_CHUNK) == 0)
            continue;
        for (uint32_t line = 0; line < RAM_WATCH_CHUNK; line += LINE)
            compare_line(watch, chunk, line, handler, user);
    }
}

/* Without memory the chunk stays unwatched, and each later sweep finds it again. */
static void add_chunk(struct ram_watch *watch, const struct memory *memory, uint32_t address)
{
    if (!ARRAY_RESERVE(watch->chunks, watch->capacity, watch->count + 1) ||
        !map_put(&watch->by_address, address, (uint32_t)watch->count))
        return;
    struct watched_chunk *chunk = &watch->chunks[watch->count++];
    chunk->address = address;
    take_snapshot(chunk, memory);
}

bool ram_watch_sweep(struct ram_watch *watch, const struct memory *memory,
                     const struct memory *original)
{
    bool has_found = false;
    for (size_t i = 0; i < memory->region_count; i++) {
        const struct region *region = &memory->regions[i];
        size_t size = region->kind == REGION_RAM ? region->end - region->start : 0;
        for (size_t at = 0; at < size; at += RAM_WATCH_CHUNK) {
            uint32_t address = (uint32_t)(region->start + at);
            if (memcmp(region->bytes + at, original->regions[i].bytes + at, RAM_WATCH_CHUNK) == 0 ||
                map_get(&watch->by_address, address) != MAP_ABSENT)
                continue;
            add_chunk(watch, memory, address);
            has_found = true;
        }
    }
    return has_found;
}

void ram_watch_free(struct ram_watch *watch)
{
    free(watch->chunks);
    map_free(&watch->by_address);
}
