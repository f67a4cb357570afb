#include "gate/function_index.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/sorted.h"

bool pattern_matches_changed(const char *pattern, const struct changed_function *function)
{
    return pattern_matches_function(pattern, function->name[NEW], function->file) ||
           pattern_matches_function(pattern, function->name[BASE], function->file) ||
           pattern_matches_function(pattern, function->label, function->file);
}

struct name_entry {
    uint64_t key;
    uint32_t function;
};

/* The last word before any parameters or file, which every plain pattern for a name has too. */
static uint64_t key_of(const char *name)
{
    size_t end = strcspn(name, "(");
    while (end && name[end - 1] == ' ')
        end--;
    size_t start = end;
    while (start && name[start - 1] != ':')
        start--;
    return hash_bytes(0, name + start, end - start);
}

static int by_key(const void *first, const void *second)
{
    const struct name_entry *a = first;
    const struct name_entry *b = second;
    return a->key != b->key ? ARRAY_ORDER(a->key, b->key) : ARRAY_ORDER(a->function, b->function);
}

bool name_index_build(struct name_index *index, const struct changes *changes, struct arena *arena)
{
    *index = (struct name_index){
        .entries = ARENA_NEW(arena, struct name_entry, changes->function_count * (SIDES + 1)),
        .found = ARENA_NEW(arena, uint32_t, changes->function_count)};
    if (!index->entries || !index->found)
        return false;
    for (uint32_t i = 0; i < changes->function_count; i++) {
        const struct changed_function *function = &changes->functions[i];
        const char *const names[] = {function->name[BASE], function->name[NEW], function->label};
        for (size_t name = 0; name < ARRAY_LENGTH(names); name++) {
            if (names[name])
                index->entries[index->count++] = (struct name_entry){key_of(names[name]), i};
        }
    }
    qsort(index->entries, index->count, sizeof *index->entries, by_key);
    return true;
}

size_t name_index_find(const struct name_index *index, const struct changes *changes,
                       const char *pattern)
{
    size_t count = 0;
    if (strpbrk(pattern, PATTERN_WILDCARDS)) {
        for (uint32_t i = 0; i < changes->function_count; i++) {
            if (pattern_matches_changed(pattern, &changes->functions[i]))
                index->found[count++] = i;
        }
        return count;
    }
    uint64_t key = key_of(pattern);
    size_t first = sorted_count_keys_below(index->entries, index->count, sizeof *index->entries,
                                           sizeof key, key);
    for (size_t i = first; i < index->count && index->entries[i].key == key; i++) {
        uint32_t function = index->entries[i].function;
        if ((!count || index->found[count - 1] != function) &&
            pattern_matches_changed(pattern, &changes->functions[function]))
            index->found[count++] = function;
    }
    return count;
}
