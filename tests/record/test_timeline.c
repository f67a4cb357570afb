#include <stdlib.h>

#include "record/timeline.h"
#include "support/support.h"

static struct profile_timeline finish(struct timeline *timeline, struct timeline_span last)
{
    struct profile_timeline exported;
    assert_true(timeline_export(timeline, last, &exported));
    timeline_free(timeline);
    return exported;
}

static uint64_t weight_of(const struct profile_timeline *timeline, uint32_t node)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < timeline->span_count; i++)
        sum += timeline->spans[i].node == node ? timeline->spans[i].weight : 0;
    return sum;
}

static void every_change_is_kept_until_the_store_is_full(void **state)
{
    (void)state;
    struct timeline timeline = {0};
    struct timeline_span span = {0};
    for (uint32_t i = 0; i < TIMELINE_STORE - 1; i++) {
        span = (struct timeline_span){.end = span.end + 1 + i % 5, .node = i};
        assert_true(timeline_add(&timeline, span));
    }
    struct profile_timeline exported = finish(&timeline, span);
    assert_int_equal(exported.resolution, 1);
    assert_int_equal(exported.span_count, TIMELINE_STORE - 1);
    for (uint32_t i = 0; i < exported.span_count; i++)
        assert_true(exported.spans[i].node == i && exported.spans[i].weight == 1 + i % 5);
    free(exported.spans);
}

/* Each span of the result must overlap the time that its node really ran, give or take a cell. */
static void weights_sum_to_the_run_and_stay_in_place(void **state)
{
    (void)state;
    enum {
        MOST_CHANGES = 3000
    };
    for (uint64_t seed = 1; seed <= 200; seed++) {
        uint64_t random = seed;
        uint64_t ends[MOST_CHANGES + 1] = {0};
        struct timeline timeline = {.store = 8 + random_below(&random, 200)};
        size_t store = timeline.store;
        uint32_t changes = 1 + random_below(&random, MOST_CHANGES);
        for (uint32_t node = 1; node <= changes; node++) {
            ends[node] = ends[node - 1] + random_below(&random, 1U << random_below(&random, 12));
            if (node < changes)
                assert_true(
                    timeline_add(&timeline, (struct timeline_span){ends[node], node, false}));
        }
        struct profile_timeline exported =
            finish(&timeline, (struct timeline_span){ends[changes], changes, false});
        assert_true(exported.span_count <= store);

        uint64_t at = 0;
        for (size_t i = 0; i < exported.span_count; i++) {
            uint32_t node = exported.spans[i].node;
            assert_true(exported.spans[i].weight && ends[node - 1] < at + 2 * exported.resolution);
            at += exported.spans[i].weight;
            assert_true(at < ends[node] + 2 * exported.resolution);
        }
        assert_int_equal(at, ends[changes]);
        free(exported.spans);
    }
}

/* Sampling at a fixed stride would give node 1 all of the time, or none. */
static void a_periodic_loop_does_not_alias(void **state)
{
    (void)state;
    static const uint64_t periods[] = {4, 16, 64, 256, 1024, 12, 100, 1000, 4 * 89, 4 * 233};
    for (size_t i = 0; i < sizeof periods / sizeof *periods; i++) {
        struct timeline timeline = {0};
        struct timeline_span span = {0};
        for (uint32_t change = 0; change < 2000000; change++) {
            span.node = 1 + change % 2;
            span.end += span.node == 1 ? periods[i] / 4 : periods[i] / 4 * 3;
            if (span.end > timeline.point)
                assert_true(timeline_add(&timeline, span));
        }
        struct profile_timeline exported = finish(&timeline, span);
        assert_true(exported.resolution > periods[i]);
        assert_in_range(1000 * weight_of(&exported, 1) / span.end, 243, 257);
        free(exported.spans);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_change_is_kept_until_the_store_is_full),
        cmocka_unit_test(weights_sum_to_the_run_and_stay_in_place),
        cmocka_unit_test(a_periodic_loop_does_not_alias),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
