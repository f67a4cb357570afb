/* Firmware under a timer is stopped as idle when it only ticks, and never before. */
#include "ends/firmware/ends.h"
#include "machine/outcome.h"

#define BUDGET "--max-instructions=20000000"

enum {
    TAIL = 16 /* periods, as docs/endings.md promises */
};

static uint64_t periods_of(const struct outcome *outcome)
{
    const struct profile *profile = &outcome->profile;
    for (size_t i = 0; i < profile->context_count; i++) {
        if (profile->contexts[i].kind == PROFILE_CONTEXT_EXCEPTION)
            return profile->contexts[i].entries;
    }
    return 0;
}

static struct outcome run_unsettled(const char *firmware, int number, uint64_t instructions)
{
    char budget[48];
    snprintf(budget, sizeof budget, "--max-instructions=%llu", (unsigned long long)instructions);
    struct outcome outcome = OUTCOME(number, firmware, "-q", "--settle=0", budget);
    outcome_expect(&outcome, PROFILE_STOP_BUDGET, "");
    return outcome;
}

static void expect_same_counts(const struct outcome *one, const struct outcome *other)
{
    assert_int_equal(one->profile.node_count, other->profile.node_count);
    for (size_t i = 0; i < one->profile.node_count; i++) {
        assert_int_equal(one->profile.nodes[i].self, other->profile.nodes[i].self);
        assert_int_equal(one->profile.nodes[i].idle, other->profile.nodes[i].idle);
        assert_int_equal(one->profile.nodes[i].calls, other->profile.nodes[i].calls);
    }
}

static uint64_t steps_of(int number)
{
    if (number == PROGRESS_JOBS_IN_THE_HANDLER)
        return ENDS_JOBS;
    return number >= PROGRESS_A_STEP_EACH_TICK ? ENDS_STEPS : 0;
}

static void progress_is_never_cut_short(void **state)
{
    for (int number = 0; number < PROGRESS_CASES; number++) {
        struct outcome settled = OUTCOME(number, *state, "-q", "--settle=500", BUDGET);
        outcome_expect(&settled, PROFILE_STOP_IDLE, "only ticks");
        if (outcome_function(&settled, "afterwards").calls != 1 ||
            outcome_function(&settled, "step").calls != steps_of(number))
            fail_msg("case %d was cut short", number);

        struct outcome unsettled = run_unsettled(*state, number, settled.totals.all);
        expect_same_counts(&settled, &unsettled);
        outcome_free(&unsettled);
        outcome_free(&settled);
    }
}

/* Work that goes on past the last period that a copy sees is still work. */
static void a_short_look_ahead_cuts_no_steady_work(void **state)
{
    for (int number = PROGRESS_ON_THE_STACK; number <= PROGRESS_IN_THE_HANDLER; number++) {
        struct outcome outcome = OUTCOME(number, *state, "-q", "--settle=20", BUDGET);
        assert_int_equal(outcome_function(&outcome, "afterwards").calls, 1);
        assert_int_equal(outcome_function(&outcome, "step").calls, steps_of(number));
        outcome_free(&outcome);
    }
}

/* The work is in the period of tick 20, however small it is. */
static void the_tail_is_the_same_in_every_build(void **state)
{
    for (int number = TICKS_SPINNING; number < TICKS_CASES; number++) {
        for (int rounds = 0; rounds <= 30; rounds += 30) {
            char pin[48];
            snprintf(pin, sizeof pin, "--mmio=%#x=%d", SIZE_REGISTER, rounds);
            struct outcome outcome = OUTCOME(number, *state, "-q", "--settle=500", BUDGET, pin);
            outcome_expect(&outcome, PROFILE_STOP_IDLE, "only ticks");
            if (periods_of(&outcome) != 20 + TAIL)
                fail_msg("case %d ran %d periods", number, (int)periods_of(&outcome));
            outcome_free(&outcome);
        }
    }
}

#define ON(test, build)                                                                            \
    {                                                                                              \
#test " on " #build, test, NULL, NULL, FIRMWARE("ends_progress_" #build)                   \
    }
#define ON_EVERY_BUILD(test) ON(test, m0), ON(test, m4), ON(test, O0), ON(test, rv32)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EVERY_BUILD(progress_is_never_cut_short),
        ON_EVERY_BUILD(the_tail_is_the_same_in_every_build),
        ON(a_short_look_ahead_cuts_no_steady_work, m4),
        ON(a_short_look_ahead_cuts_no_steady_work, rv32),
    };
    void *scratch = NULL;
    scratch_enter(&scratch);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_leave(&scratch);
    return failures;
}
