/* The loops in loops.c. A test picks one by pinning the case register to its number. */
#ifndef LOOPS_H
#define LOOPS_H

enum loop {
    LOOP_COMPUTES,
    LOOP_COMPUTES_HALF,
    LOOP_COMPUTES_FOR_EVER,
    LOOP_COMPUTES_THEN_IDLES,
    LOOP_IS_PACED,
    LOOP_DELAYS_ON_THE_CLOCK,
    LOOP_DELAYS_ON_A_COUNT,
    LOOP_DELAYS_AND_COUNTS,
    LOOP_FAILS,
    LOOP_HAS_ONE_SLOW_FRAME,
    LOOP_HAS_TWO_THREADS /* Cortex-M only */
};

/* In instructions or ticks. Calls and returns add a few. */
enum {
    HEAVY = 60000,
    LIGHT = 20000,
    PERIOD = 200000,
    FRAMES = 6,
    MANY_FRAMES = 100000,
    SLOW_FRAME = 73519
};

#endif
