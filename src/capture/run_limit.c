#include "base/bounds.h"
#include "capture/follower.h"

enum {
    MOST_FREE_INSTRUCTIONS = 65536,
    LONGEST_STRAIGHT_RUN = 65536 /* in ticks: a spent budget waits so long for a branch */
};

static uint64_t until(uint64_t now, uint64_t then)
{
    return then > now ? then - now : 0;
}

uint64_t budget_left(const struct follower *follower)
{
    const struct recorder *recorder = &follower->recorder;
    const struct run_budget *budget = &follower->budget;
    if (budget->deadline == NO_DEADLINE)
        return UINT64_MAX;
    if (recorder->ended || recorder->failed)
        return 0;
    uint64_t left = until(recorder_ticks(recorder), budget->deadline);
    if (follower->blocks.speed_ups.count)
        left =
            least_of(left, until(recorder_ran(recorder), budget->set_at + MOST_FREE_INSTRUCTIONS));
    return left;
}

uint64_t budget_clock(const struct follower *follower)
{
    const struct recorder *recorder = &follower->recorder;
    if (!follower->runs) /* a host that does not wrap its runs may be anywhere */
        return recorder_ticks(recorder) + follower_count(follower) - recorder->now;
    bool straight = follower->straight.until == recorder_ran(recorder);
    uint64_t hundredths = 100 * recorder_ran(recorder) - recorder->discount;
    return recorder->sleep.ticks +
           (hundredths - (straight ? follower->straight.hundredths : 0) + 99) / 100;
}

void budget_set(struct follower *follower, uint64_t ticks)
{
    uint64_t now = budget_clock(follower);
    follower->budget.deadline = ticks < NO_DEADLINE - now ? now + ticks : NO_DEADLINE;
    follower->budget.set_at = recorder_ran(&follower->recorder);
    follower_set_limit(follower);
}

bool budget_is_spent(const struct follower *follower)
{
    const struct run_budget *budget = &follower->budget;
    enum flow flow = follower->at.flow;
    /* Code may never come to a branch: blank memory, or a jump that no manual defines. */
    bool awaits_branch =
        flow == FLOW_NEXT && follower->straight.hundredths < 100 * LONGEST_STRAIGHT_RUN;
    if (awaits_branch || recorder_ran(&follower->recorder) == budget->begun)
        return false;
    return !budget_left(follower) ||
           (budget->at_barrier && (flow == FLOW_BARRIER || flow == FLOW_TRAP_RETURN));
}

void budget_end_run(struct follower *follower)
{
    follower->ran_out = true;
    follower->budget =
        (struct run_budget){.deadline = NO_DEADLINE, .begun = recorder_ran(&follower->recorder)};
    follower_stop_run(follower);
}
