/*
 * Wall mode's clock. Reading the time at every block would be most of the time measured, so a
 * thread reads it about twice a millisecond, and sends the next edge down the general path to
 * collect it.
 */
#ifndef EMUPROF_CAPTURE_WALL_CLOCK_H
#define EMUPROF_CAPTURE_WALL_CLOCK_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"

/* A run may be over before the thread first wakes, so for this long the clock is read directly. */
#define UNSAMPLED_MICROSECONDS 1000

struct follower;

struct wall_clock {
    _Atomic uint64_t microseconds;
    uint64_t seen; /* what has been charged to a chain */
    pthread_t thread;
    bool is_running;
    _Atomic bool is_stopping;
};

bool wall_clock_start(struct follower *follower, struct error *error);
void wall_clock_stop(struct wall_clock *wall);

/* Charges the time that has passed to the running chain, or to the host. */
void wall_clock_charge(struct follower *follower, bool between_runs);

#endif
