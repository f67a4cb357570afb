/* Runs `emuprof run` in the current folder, and reads the profile that it wrote. */
#ifndef EMUPROF_TESTS_OUTCOME_H
#define EMUPROF_TESTS_OUTCOME_H

#include "machine/firmware/cases.h"
#include "query/totals.h"
#include "support/support.h"

struct outcome {
    struct command command;
    struct profile profile;
    struct totals totals;
};

enum {
    NO_CASE = -1
};

/* The firmware's path comes first, then any options. */
#define OUTCOME(number, ...) outcome_of(number, ARGUMENTS(__VA_ARGS__))
struct outcome outcome_of(int number, const char *const *arguments);
void outcome_free(struct outcome *outcome);

/* Checks the reason, its exit status, and that the detail holds this text. */
void outcome_expect(const struct outcome *outcome, enum profile_stop_reason reason,
                    const char *detail);

/* All zero for a function that never ran. */
struct function_total outcome_function(const struct outcome *outcome, const char *name);

bool outcome_has_note(const struct outcome *outcome, const char *text);

#endif
