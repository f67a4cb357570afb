/* A thread that keeps a follower's wall clock, and makes its next block look at it. */
#ifndef EMUPROF_CAPTURE_SAMPLER_H
#define EMUPROF_CAPTURE_SAMPLER_H

#include <pthread.h>

#include "capture/follower.h"

struct sampler {
    struct follower *follower; /* NULL unless the thread is running */
    pthread_t thread;
    atomic_bool stopping;
};

/* In microseconds. */
uint64_t sampler_clock(void);

bool sampler_start(struct sampler *sampler, struct follower *follower, struct error *error);
void sampler_stop(struct sampler *sampler);

#endif
