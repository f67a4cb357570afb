#include "diff/patterns.h"

#include <fnmatch.h>
#include <string.h>

enum {
    LONGEST_PART = 512
};

bool pattern_matches(const char *pattern, const char *name)
{
    if (!pattern || strcmp(pattern, name) == 0)
        return true;
    size_t literal = strcspn(pattern, "*?[\\");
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
