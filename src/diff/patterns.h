/* What a budget's patterns match: a name as it stands, or the shell's wildcards. */
#ifndef EMUPROF_DIFF_PATTERNS_H
#define EMUPROF_DIFF_PATTERNS_H

#include "diff/changes.h"

/* A NULL pattern matches everything. */
bool pattern_matches(const char *pattern, const char *name);

/* The pattern may have the brackets that reports put round a context. */
bool pattern_matches_context(const char *pattern, const char *name);

/* By either build's name, with or without parameters, by its label, or as FILE:NAME. */
bool pattern_matches_function(const char *pattern, const struct changed_function *function);

#endif
