#include "machine/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "base/map.h"

enum {
    CHUNK = 4096 /* every region is a whole number of these */
};

const struct region *memory_region(const struct memory *memory, uint32_t address)
{
    for (size_t i = 0; i < memory->region_count; i++) {
        const struct region *region = &memory->regions[i];
        if (address < region->end)
            return address >= region->start ? region : NULL;
    }
    return NULL;
}

static uint8_t *bytes_in(const struct region *region, uint32_t address, uint32_t size)
{
    if (!region || !region->bytes || size > region->end - address)
        return NULL;
    return region->bytes + (address - region->start);
}

const uint8_t *memory_readable(const struct memory *memory, uint32_t address, uint32_t size)
{
    return bytes_in(memory_region(memory, address), address, size);
}

uint8_t *memory_writable(struct memory *memory, uint32_t address, uint32_t size)
{
    const struct region *region = memory_region(memory, address);
    return region && region->kind == REGION_RAM ? bytes_in(region, address, size) : NULL;
}

uint32_t memory_half(const struct memory *memory, uint32_t address)
{
    const uint8_t *bytes = memory_readable(memory, address, 2);
    return bytes ? little_half(bytes) : 0;
}

uint32_t memory_word(const struct memory *memory, uint32_t address)
{
    const uint8_t *bytes = memory_readable(memory, address, 4);
    return bytes ? little_word(bytes)
                 : memory_half(memory, address) | memory_half(memory, address + 2) << 16;
}

static bool map_region(struct region *region, uc_engine *uc)
{
    static const uint32_t permissions[] = {
        [REGION_BLANK_FLASH] = UC_PROT_READ,
        [REGION_FLASH] = UC_PROT_READ | UC_PROT_EXEC,
        [REGION_RAM] = UC_PROT_ALL,
    };
    size_t size = region->end - region->start;
    region->bytes = array_new(size, 1);
    return region->bytes &&
           !uc_mem_map_ptr(uc, region->start, size, permissions[region->kind], region->bytes);
}

/* A segment can span flash and a page that it shares with RAM. */
static void load_segment(struct memory *memory, const struct image_segment *segment)
{
    for (uint32_t done = 0; done < segment->file_size;) {
        uint32_t address = segment->load_address + done;
        const struct region *region = memory_region(memory, address);
        uint64_t room = region->end - address;
        uint32_t size = room < segment->file_size - done ? room : segment->file_size - done;
        memcpy(bytes_in(region, address, size), segment->bytes + done, size);
        done += size;
    }
}

bool memory_load(struct memory *memory, uc_engine *uc, const struct machine_options *options,
                 struct error *error)
{
    for (size_t i = 0; i < memory->region_count; i++) {
        if (memory->regions[i].kind != REGION_DEVICE && !map_region(&memory->regions[i], uc))
            return error_no_memory(error);
    }
    for (size_t i = 0; i < options->image_count; i++) {
        const struct image_contents *contents = image_contents(options->images[i]);
        for (size_t j = 0; j < contents->segment_count; j++)
            load_segment(memory, &contents->segments[j]);
    }
    return true;
}

void memory_free(struct memory *memory)
{
    for (size_t i = 0; i < memory->region_count; i++)
        free(memory->regions[i].bytes);
    free(memory->regions);
}

/* Most RAM is never touched, and this is the quickest way past it. */
static bool is_blank(const uint8_t *chunk)
{
    static const uint8_t zeros[CHUNK];
    return memcmp(chunk, zeros, CHUNK) == 0;
}

static uint64_t digest_chunk(uint64_t digest, const uint8_t *chunk)
{
    for (size_t at = 0; at < CHUNK; at += sizeof digest) {
        uint64_t word;
        memcpy(&word, chunk + at, sizeof word);
        digest = map_scatter(digest ^ word);
    }
    return digest;
}

uint64_t memory_digest(const struct memory *memory)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < memory->region_count; i++) {
        const struct region *region = &memory->regions[i];
        size_t size = region->kind == REGION_RAM ? region->end - region->start : 0;
        for (size_t at = 0; at < size; at += CHUNK) {
            if (!is_blank(region->bytes + at))
                digest = digest_chunk(digest + region->start + at, region->bytes + at);
        }
    }
    return digest;
}

void memory_copy(struct memory *to, const struct memory *from)
{
    for (size_t i = 0; i < from->region_count; i++) {
        const struct region *region = &from->regions[i];
        size_t size = region->kind == REGION_RAM ? region->end - region->start : 0;
        for (size_t at = 0; at < size; at += CHUNK) {
            uint8_t *chunk = to->regions[i].bytes + at;
            if (memcmp(chunk, region->bytes + at, CHUNK) != 0)
                memcpy(chunk, region->bytes + at, CHUNK);
        }
    }
}
