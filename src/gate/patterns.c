#include "gate/patterns.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/sorted.h"

#define WILDCARDS "*?[\\"

enum {
    LONGEST_PART = 512
};

bool pattern_matches(const char *pattern, const char *name)
{
    if (!pattern || strcmp(pattern, name) == 0)
        return true;
    size_t literal = strcspn(pattern, WILDCARDS);
    return pattern[literal] && strncmp(pattern, name, literal) == 0 &&
           fnmatch(pattern, name, 0) == 0;
}

static bool copy_part(char part[LONGEST_PART], const char *text, size_t length)
{
    if (length >= LONGEST_PART)
        return false;
    memcpy(part, text, length);
    part[length] = '\0';
    return true;
}

bool pattern_matches_context(const char *pattern, const char *name)
{
    char inner[LONGEST_PART];
    size_t length = pattern ? strlen(pattern) : 0;
    if (length > 2 && pattern[0] == '[' && strchr(pattern, ']') == pattern + length - 1 &&
        copy_part(inner, pattern + 1, length - 2))
        return pattern_matches(inner, name);
    return pattern_matches(pattern, name);
}

static bool matches_name(const char *pattern, const char *name)
{
    char bare[LONGEST_PART];
    if (!name)
        return false;
    const char *parameters = strchr(name, '(');
    return pattern_matches(pattern, name) ||
           (parameters && copy_part(bare, name, (size_t)(parameters - name)) &&
            pattern_matches(pattern, bare));
}

static bool matches_any_name(const char *pattern, const struct changed_function *function)
{
    return matches_name(pattern, function->name[NEW]) ||
           matches_name(pattern, function->name[BASE]) || matches_name(pattern, function->label);
}

static bool matches_end_of_path(const char *pattern, const char *path)
{
    for (; path; path = strpbrk(path + 1, "/\\")) {
        if (!*path)
            return false;
        if (pattern_matches(pattern, path + (*path == '/' || *path == '\\')))
            return true;
    }
    return false;
}

bool pattern_matches_function(const char *pattern, const struct changed_function *function)
{
    char file[LONGEST_PART];
    const char *colon = strchr(pattern, ':');
    if (colon && colon[1] != ':' && copy_part(file, pattern, (size_t)(colon - pattern)) &&
        matches_any_name(colon + 1, function) && matches_end_of_path(file, function->file))
        return true;
    return matches_any_name(pattern, function);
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

bool name_index_build(struct name_index *index, const struct changes *changes)
{
    *index = (struct name_index){
        .entries = array_new(changes->function_count, (SIDES + 1) * sizeof *index->entries),
        .found = array_new(changes->function_count, sizeof *index->found)};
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

void name_index_free(struct name_index *index)
{
    free(index->entries);
    free(index->found);
}

size_t name_index_find(const struct name_index *index, const struct changes *changes,
                       const char *pattern)
{
    size_t count = 0;
    if (strpbrk(pattern, WILDCARDS)) {
        for (uint32_t i = 0; i < changes->function_count; i++) {
            if (pattern_matches_function(pattern, &changes->functions[i]))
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
            pattern_matches_function(pattern, &changes->functions[function]))
            index->found[count++] = function;
    }
    return count;
}
