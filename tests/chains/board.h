/* The plain host, with exceptions that nest and a script of what happens where. */
#ifndef EMUPROF_TESTS_CHAINS_BOARD_H
#define EMUPROF_TESTS_CHAINS_BOARD_H

#include "profile/profile.h"
#include "support/host.h"

/* In place of a `count` of 0 after any other, at which Unicorn would flush all its code. */
#define ENDLESS_COUNT ((size_t)INT32_MAX)

/* What a host lets the profiler see of an exception. */
enum manner {
    MANNER_SETS_IPSR,
    MANNER_LEAVES_IPSR,
    MANNER_ANNOUNCES, /* leaves IPSR too, and calls emuprof_exception */
    MANNERS
};

/* Happens once, in its turn, before the instruction at `label`. */
struct cue {
    char label[32]; /* "return" for the next return from a handler, which then chains */
    char action[8]; /* raise, reset, name, sleep, or pass to let the core by that many times */
    char argument[32];
};

struct board_plan {
    const char *firmware;
    const char *symbols; /* the ELF that the profiler gets, if that is another */
    emuprof_options options;
    bool wrapped;
    size_t slice;
    enum manner manner;
    uint32_t exc_return; /* without the bits for mode and stack; 0 for the ARMv7-M value */
    uint32_t periodic;   /* an exception to take after each slice that began outside it, or 0 */
    const struct cue *cues;
    size_t cue_count;
};

/* Runs the firmware to its exit. The profile has passed profile_check and has no doubts. */
struct profile board_profile(const struct board_plan *plan);

/* The profile of a host's run so far, with the same guarantees. A failure names the `run`. */
struct profile checked_profile(const struct host *host, const char *run);

/* For a failure's message. It lasts until the next call. */
const char *board_describe(const struct board_plan *plan);

#endif
