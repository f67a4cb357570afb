/* The --focus, --hide and --exclude options, for each command that takes them. */
#ifndef EMUPROF_CLI_FILTERS_H
#define EMUPROF_CLI_FILTERS_H

#include "edit/filter.h"

enum {
    FILTERS_MOST = 64,
    FILTERS_FIRST_OPTION = 0x1000 /* what getopt_long gives, plus the action */
};

/* Entries for an array of struct option. */
#define FILTERS_OPTIONS                                                                            \
    {"focus", required_argument, NULL, FILTERS_FIRST_OPTION + FILTER_FOCUS},                       \
        {"hide", required_argument, NULL, FILTERS_FIRST_OPTION + FILTER_HIDE},                     \
    {                                                                                              \
        "exclude", required_argument, NULL, FILTERS_FIRST_OPTION + FILTER_EXCLUDE                  \
    }

#define FILTERS_HELP                                                                               \
    "Filters, each of which may be repeated:\n"                                                    \
    "  --focus PATTERN       keep only what ran in or below a match\n"                             \
    "  --hide PATTERN        give a match's cost to its caller\n"                                  \
    "  --exclude PATTERN     leave out what ran in or below a match\n"                             \
    "A PATTERN is an extended regular expression that matches anywhere in a function's\n"          \
    "name. Write file:PATTERN for its source file, or context:PATTERN for a thread or\n"           \
    "handler.\n"

struct filters {
    struct filter items[FILTERS_MOST];
    size_t count;
};

static inline bool filters_add(struct filters *filters, int option, const char *pattern,
                               struct error *error)
{
    if (filters->count == FILTERS_MOST)
        return error_set(error, "there can be at most %d filters; join patterns with |",
                         FILTERS_MOST);
    filters->items[filters->count++] = (struct filter){
        .action = (enum filter_action)(option - FILTERS_FIRST_OPTION), .pattern = pattern};
    return true;
}

#endif
