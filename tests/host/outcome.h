/* What a handle has recorded, in a form that a test can write out by hand. */
#ifndef EMUPROF_TESTS_OUTCOME_H
#define EMUPROF_TESTS_OUTCOME_H

#include <emuprof.h>

#include "profile/profile.h"

/* Sorted lines of "[context];caller;callee SELF CALLS". */
struct chain_lines {
    char **lines;
    size_t count;
};

void chain_lines_add(struct chain_lines *lines, const char *chain, uint64_t self, uint64_t calls);

/* Frees the lines and gives them as one text, from malloc. */
char *chain_lines_join(struct chain_lines *lines);

struct outcome {
    struct profile profile;
    char *chains;
    uint64_t total;
    uint64_t doubts; /* events and bounds, over all kinds */
    uint64_t bound;
};

/* The profile must keep the rules of the file format. */
struct outcome outcome_of(emuprof *prof);
struct outcome outcome_of_file(const char *path);
void outcome_free(struct outcome *outcome);

/* Over all of the function's chains. */
uint64_t outcome_self(const struct outcome *outcome, const char *function);

/* Prints the doubts, and the lines that only one side has. Gives whether there was none. */
bool outcome_is_exactly(const struct outcome *outcome, const char *chains);

/* As 0x020104. */
static inline unsigned unicorn_version(void)
{
    return uc_version(NULL, NULL) >> 8;
}

#endif
