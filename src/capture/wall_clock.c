#include <signal.h>
#include <string.h>
#include <time.h>

#include "capture/follower.h"

enum {
    MEAN_PERIOD_NS = 500000
};

static uint64_t read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static void *sample(void *user)
{
    struct follower *follower = user;
    for (uint64_t tick = 0; !atomic_load(&follower->wall.is_stopping); tick++) {
        /* An uneven period cannot fall into step with the host. */
        long period = MEAN_PERIOD_NS / 2 + (long)(map_scatter(tick) % MEAN_PERIOD_NS);
        nanosleep(&(struct timespec){.tv_nsec = period}, NULL);
        atomic_store(&follower->wall.microseconds, read_clock());
        atomic_store(&follower->limit, 0);
    }
    return NULL;
}

bool wall_clock_start(struct follower *follower, struct error *error)
{
    /* The host's signals are for the host's threads. */
    sigset_t all;
    sigset_t hosts;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &hosts);
    int cause = pthread_create(&follower->wall.thread, NULL, sample, follower);
    pthread_sigmask(SIG_SETMASK, &hosts, NULL);
    follower->wall.is_running = !cause;
    return !cause || error_set(error, "cannot start the sampling thread: %s", strerror(cause));
}

void wall_clock_stop(struct wall_clock *wall)
{
    if (!wall->is_running)
        return;
    atomic_store(&wall->is_stopping, true);
    pthread_join(wall->thread, NULL);
    wall->is_running = false;
}

void wall_clock_charge(struct follower *follower, bool between_runs)
{
    uint64_t clock =
        follower->recorder.wall.now < UNSAMPLED_MICROSECONDS && follower->recorder.counting
            ? read_clock()
            : atomic_load_explicit(&follower->wall.microseconds, memory_order_relaxed);
    if (clock <= follower->wall.seen)
        return;
    if (follower->started)
        record_wall_time(&follower->recorder, clock - follower->wall.seen, between_runs);
    follower->wall.seen = clock;
}
