/* Neither the capture nor the host's slicing changes the profile, and neither changes the guest. */
#include "base/array.h"
#include "oracle/each_workload.h"

struct way {
    const char *capture;
    bool wrapped;
    size_t count;
};

static const struct way ways[] = {
    {NULL, false, 0}, {"code", true, 0}, {"check", true, 0},  {NULL, true, 1},  {NULL, true, 2},
    {NULL, true, 3},  {NULL, true, 7},   {NULL, true, 1000},  {NULL, false, 1}, {NULL, false, 2},
    {NULL, false, 3}, {NULL, false, 7},  {NULL, false, 1000},
};

/*
 * Before 2.1.4, a count that runs out on a chained branch inside an IT block leaves a stale PC, and
 * the guest repeats code. That is another run, which must be the same one with the profiler.
 */
static bool unicorn_alone_goes_wrong(const char *path, size_t count, const struct outcome *profiled)
{
    if (run_workload(path, NULL, false, count).digest != profiled->digest)
        return false;
    print_message("Unicorn by itself changes the guest in slices of %zu\n", count);
    return true;
}

static void every_way_gives_the_same_bytes(void **state)
{
    const char *path = *state;
    struct outcome bare = run_workload(path, NULL, false, 0);
    struct outcome whole = run_workload(path, &(emuprof_options){.data_path = "whole"}, true, 0);
    assert_int_equal(whole.digest, bare.digest);

    for (const struct way *way = ways; way < ways + ARRAY_LENGTH(ways); way++) {
        emuprof_options options = {.data_path = "other", .capture = way->capture};
        struct outcome other = run_workload(path, &options, way->wrapped, way->count);
        if (other.digest != bare.digest && unicorn_alone_goes_wrong(path, way->count, &other))
            continue;
        const char *fault = NULL;
        if (other.digest != bare.digest)
            fault = "the guest's state";
        else if (other.instructions != whole.instructions)
            fault = "the total";
        else if (!files_equal("whole", "other"))
            fault = "the profile";
        if (fault)
            fail_msg("%s differs with capture %s, %s, count %zu", fault,
                     way->capture ? way->capture : "unset",
                     way->wrapped ? "wrapped" : "not wrapped", way->count);
    }
}

int main(int argc, char **argv)
{
    return each_workload(every_way_gives_the_same_bytes, argc, argv);
}
