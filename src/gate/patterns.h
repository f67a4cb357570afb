/* What a budget's patterns match: a name as it stands, or the shell's wildcards. */
#ifndef EMUPROF_GATE_PATTERNS_H
#define EMUPROF_GATE_PATTERNS_H

#include "changes/changes.h"

/* A NULL pattern matches everything. */
bool pattern_matches(const char *pattern, const char *name);

/* The pattern may have the brackets that reports put round a context. */
bool pattern_matches_context(const char *pattern, const char *name);

/* By either build's name, with or without parameters, by its label, or as FILE:NAME. */
bool pattern_matches_function(const char *pattern, const struct changed_function *function);

/* Finds functions by a plain name, so that a budget with a rule for each stays quick. */
struct name_index {
    struct name_entry *entries; /* by key, then function */
    size_t count;
    uint32_t *found; /* room for every function */
};

/* Gives false without memory. The index may be freed either way. */
bool name_index_build(struct name_index *index, const struct changes *changes);
void name_index_free(struct name_index *index);

/* Fills `found` with the functions that the pattern matches, and says how many there are. */
size_t name_index_find(const struct name_index *index, const struct changes *changes,
                       const char *pattern);

#endif
