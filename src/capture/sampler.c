#include "capture/sampler.h"

#include <signal.h>
#include <string.h>
#include <time.h>

enum {
    MEAN_PERIOD_NS = 500000
};

uint64_t sampler_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static void *sample(void *user)
{
    struct sampler *sampler = user;
    for (uint64_t tick = 0; !atomic_load(&sampler->stopping); tick++) {
        /* An uneven period cannot fall into step with the host. */
        long period = MEAN_PERIOD_NS / 2 + (long)(map_scatter(tick) % MEAN_PERIOD_NS);
        nanosleep(&(struct timespec){.tv_nsec = period}, NULL);
        atomic_store(&sampler->follower->wall_clock, sampler_clock());
        atomic_store(&sampler->follower->limit, 0);
    }
    return NULL;
}

bool sampler_start(struct sampler *sampler, struct follower *follower, struct error *error)
{
    /* The host's signals are for the host's threads. */
    sigset_t all;
    sigset_t hosts;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &hosts);
    sampler->follower = follower;
    int cause = pthread_create(&sampler->thread, NULL, sample, sampler);
    pthread_sigmask(SIG_SETMASK, &hosts, NULL);
    if (!cause)
        return true;
    sampler->follower = NULL;
    return error_set(error, "cannot start the sampling thread: %s", strerror(cause));
}

void sampler_stop(struct sampler *sampler)
{
    if (!sampler->follower)
        return;
    atomic_store(&sampler->stopping, true);
    pthread_join(sampler->thread, NULL);
    sampler->follower = NULL;
}
