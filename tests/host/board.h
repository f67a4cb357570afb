/*
 * An emulator with the habits of the RA8 board's, for firmware/habits.c. Its choices follow from
 * its seed alone, so a run with a log and no profiler tells what a profiled run must record.
 */
#ifndef EMUPROF_TESTS_BOARD_H
#define EMUPROF_TESTS_BOARD_H

#include "host/log.h"
#include "host/way.h"

enum {
    BOARD_THREADS = 3,
    BOARD_MOST_NESTED = 5
};

/* What stays the same for a whole run. */
struct board_style {
    bool uses_count;
    bool sets_ipsr;
    bool laps; /* it may carry out a whole pass of a loop in one hook */
};

struct board {
    struct host host;
    struct board_style style;
    uint64_t random;
    struct log *log; /* or NULL */
    bool slices;     /* it also stops through the profiler, and goes straight on */
    uint64_t slice_random;

    uint32_t pending; /* a bit for each exception */
    uint32_t active[BOARD_MOST_NESTED];
    int nested;
    bool owes_svc; /* these two are left for after the run */
    bool owes_reset;
    bool patched;
    bool can_end; /* PC shows all that the last step did: no new context, and no whole pass */

    uint32_t replaced[2];
    uint32_t blxns;
    uint32_t divide;
    struct log_context threads[BOARD_THREADS + 1]; /* the first boots */
    struct log_context handlers[BOARD_MOST_NESTED];
    struct log_context *thread;

    /* Contexts that were interrupted where a UDF is or may come, which may be counted early. */
    int resting_on_udf;
    bool lost_a_udf;
};

/* Give it a log or a way to be profiled. */
void board_open(struct board *board, const char *firmware, uint64_t seed, struct log *log,
                const struct way *way);
void board_close(struct board *board);

/* One run, and the exceptions that follow it. */
void board_step(struct board *board);

bool board_rests_on_udf(const struct board *board);

#endif
