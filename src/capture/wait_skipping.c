/*
 * Skipping a wait. Once a pass that touches no device has come round unchanged, every further pass
 * is the same until the host steps in. The guest's state after any number of them is the state that
 * it has now, so the profile can take those passes without Unicorn running them.
 */
#include "base/bounds.h"
#include "capture/follower.h"

/* The host may have changed memory between runs. */
static bool has_settled(const struct follower *follower, const struct loop *loop, uint32_t length)
{
    return loop->calm >= SETTLING_PASSES &&
           recorder_ran(&follower->recorder) - follower->budget.begun >=
               (uint64_t)SETTLING_PASSES * length;
}

void wait_skip(struct follower *follower, struct loop *loop)
{
    struct recorder *recorder = &follower->recorder;
    struct wait *wait = loop->wait;
    uint32_t length = wait->shares.length;
    uint64_t limit = atomic_load_explicit(&follower->limit, memory_order_relaxed);
    if (follower_rests(follower) || !follower->runs || follower->budget.deadline == NO_DEADLINE ||
        limit <= recorder->now + length || !has_settled(follower, loop, length))
        return;

    uint64_t passes = least_of((limit - recorder->now - 1) / length, UINT32_MAX / 2);
    if (!record_skipped_wait(recorder, &wait->shares, wait->moves, wait->move_count, passes))
        return;
    wait->skipped += passes;
    loop->clock = recorder_clock(recorder);
    loop->now = recorder->now;
    loop->repeats += (uint32_t)passes;
    loop->credited = loop->repeats + 1;
}

void wait_flush_sites(struct follower *follower, struct wait *wait)
{
    const struct pass_step *step = wait->steps;
    for (size_t i = 0; wait->skipped && i < wait->move_count; i++) {
        for (uint32_t ran = 0; ran < wait->moves[i].instructions; ran++, step++) {
            uint8_t size = follower->core->isa->decode(step->code, step->address).size;
            record_instruction(&follower->recorder, wait->moves[i].function, step->address,
                               step->code, size, wait->skipped);
        }
    }
    wait->skipped = 0;
}
