/*
 * Functions that share a name get the least that tells them apart, so that a name stays the same
 * from build to build: the file's name if that is enough, and the address only when nothing else
 * is.
 */
#include "query/names.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/text.h"

/* Ways to tell functions apart. Each is tried on those that the ones before it left alike. */
enum remedy {
    UNSHORTENED,
    BY_FILE_NAME,
    BY_PATH,
    BY_IMAGE,
    BY_ADDRESS,
    BY_INDEX,
    REMEDIES
};

enum {
    LONGEST_UNSHORTENED = 60
};

struct entry {
    char **name;
    const struct profile_function *function;
    size_t stem_length; /* of the name without its qualifiers */
};

/* The path from its last folder on, which is the same wherever the firmware was built. */
static const char *with_folder(const char *path)
{
    const char *start = text_base_name(path);
    if (start > path)
        start--;
    while (start > path && start[-1] != '/' && start[-1] != '\\')
        start--;
    return start;
}

static const char *qualifier(const struct profile *profile, const struct profile_function *function,
                             enum remedy remedy, struct number *room)
{
    const char *path = profile_path(profile, function->file, "");
    switch (remedy) {
    case UNSHORTENED:
        return function->name;
    case BY_FILE_NAME:
        return text_base_name(path);
    case BY_PATH:
        return with_folder(path);
    case BY_IMAGE:
        return function->image < profile->image_count ? profile->images[function->image].name : "";
    case BY_ADDRESS:
        *room = number_address(function->address);
        return room->text;
    default:
        *room = number_plain((uint64_t)(function - profile->functions));
        return room->text;
    }
}

static bool remedy_helps(const struct profile *profile, const struct entry *alike, size_t count,
                         enum remedy remedy)
{
    for (size_t i = 0; remedy == UNSHORTENED && i < count; i++) {
        if (strlen(alike[i].function->name) > LONGEST_UNSHORTENED)
            return false;
    }
    struct number first_room;
    struct number room;
    const char *first = qualifier(profile, alike[0].function, remedy, &first_room);
    for (size_t i = 1; i < count; i++) {
        if (strcmp(first, qualifier(profile, alike[i].function, remedy, &room)) != 0)
            return true;
    }
    return false;
}

static bool rename_entry(const struct profile *profile, struct entry *entry, enum remedy remedy)
{
    struct number room;
    const char *text = qualifier(profile, entry->function, remedy, &room);
    if (!*text)
        return true;
    char *name;
    if (remedy == UNSHORTENED) {
        name = strdup(text);
        entry->stem_length = strlen(text);
    } else {
        size_t kept = remedy == BY_PATH ? entry->stem_length : strlen(*entry->name);
        name = text_format("%.*s (%s)", (int)kept, *entry->name, text);
    }
    if (!name)
        return false;
    free(*entry->name);
    *entry->name = name;
    return true;
}

static int by_name(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    return strcmp(*a->name, *b->name);
}

/* Applies the remedy to each set of entries with one name, and says whether there was any. */
static bool apply_remedy(const struct profile *profile, struct entry *entries, enum remedy remedy,
                         bool *any_alike)
{
    size_t count = profile->function_count;
    qsort(entries, count, sizeof *entries, by_name);
    *any_alike = false;
    for (size_t begin = 0, end; begin < count; begin = end) {
        for (end = begin + 1; end < count && by_name(&entries[begin], &entries[end]) == 0;)
            end++;
        *any_alike |= end - begin > 1;
        if (!remedy_helps(profile, &entries[begin], end - begin, remedy))
            continue;
        for (size_t i = begin; i < end; i++) {
            if (!rename_entry(profile, &entries[i], remedy))
                return false;
        }
    }
    return true;
}

char **names_new(const struct profile *profile, enum names_style style)
{
    char **names = array_new(profile->function_count + 1, sizeof *names);
    struct entry *entries = array_new(profile->function_count, sizeof *entries);
    bool fine = names && entries;
    for (size_t i = 0; fine && i < profile->function_count; i++) {
        const char *name = profile->functions[i].name;
        names[i] = style == NAMES_SHORT ? names_shorten(name) : strdup(name);
        fine = names[i] != NULL;
        entries[i] = (struct entry){&names[i], &profile->functions[i], fine ? strlen(names[i]) : 0};
    }
    bool any_alike = true;
    for (enum remedy remedy = 0; fine && any_alike && remedy < REMEDIES; remedy++)
        fine = apply_remedy(profile, entries, remedy, &any_alike);
    free(entries);
    if (fine)
        return names;
    names_free(names);
    return NULL;
}

void names_free(char **names)
{
    for (size_t i = 0; names && names[i]; i++)
        free(names[i]);
    free(names);
}
