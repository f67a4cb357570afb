/* Which functions and contexts a set of filters picks out. */
#ifndef EMUPROF_EDIT_FILTER_MATCH_H
#define EMUPROF_EDIT_FILTER_MATCH_H

#include "edit/filter.h"

/* Each has the bit 1 << action for each action whose pattern it matches. */
struct matches {
    uint8_t *functions;
    uint8_t *contexts;
    bool focuses_functions;
    bool focuses_contexts;
};

static inline bool matches_for(uint8_t bits, enum filter_action action)
{
    return bits >> action & 1;
}

/* The result may be freed either way. */
bool matches_find(struct matches *matches, const struct profile *profile, struct filter *filters,
                  size_t count, struct error *error);
void matches_free(struct matches *matches);

/* Frees `text`, which may be NULL, and gives it with the filters added as options. */
char *matches_describe(char *text, const struct filter *filters, size_t count);

#endif
