/* The total, each address's count and each function's self count equal QEMU's single-step trace. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "load/load.h"
#include "oracle/each_workload.h"
#include "oracle/function_list.h"
#include "query/totals.h"

static int by_address(const void *a, const void *b)
{
    return ARRAY_ORDER(((const struct profile_site *)a)->address,
                       ((const struct profile_site *)b)->address);
}

static void check_addresses(struct profile *profile, const struct qemu_trace *trace)
{
    qsort(profile->sites, profile->site_count, sizeof *profile->sites, by_address);
    for (size_t i = 0; i < profile->site_count && i < trace->address_count; i++) {
        const struct profile_site *ours = &profile->sites[i];
        const struct qemu_count *theirs = &trace->counts[i];
        if (ours->address != theirs->address || ours->count != theirs->count)
            fail_msg("the profile has %" PRIu64 " at 0x%x; QEMU has %" PRIu64 " at 0x%x",
                     ours->count, ours->address, theirs->count, theirs->address);
    }
    assert_int_equal(profile->site_count, trace->address_count);
}

static bool has_name(const struct function_list *list, const struct listed_function *last,
                     const char *name)
{
    for (size_t i = last - list->functions + 1; i-- > 0;) {
        if (list->functions[i].address != last->address)
            break;
        if (strcmp(list->functions[i].name, name) == 0)
            return true;
    }
    return false;
}

static void check_functions(const struct profile *profile, const struct qemu_trace *trace,
                            const char *path)
{
    struct function_list list = function_list_read(path);
    uint64_t outside = 0;
    for (size_t i = 0; i < trace->address_count; i++) {
        struct listed_function *function = function_holding(&list, trace->counts[i].address);
        *(function ? &function->count : &outside) += trace->counts[i].count;
    }

    struct totals totals;
    assert_true(totals_compute(&totals, profile));
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct profile_function *ours = &profile->functions[i];
        const struct listed_function *theirs = function_holding(&list, ours->address);
        const char *symbol = ours->symbol ? ours->symbol : ours->name;
        if (!theirs)
            outside -= totals.functions[i].self;
        else if (totals.functions[i].self != theirs->count || !has_name(&list, theirs, symbol))
            fail_msg("the profile has %" PRIu64 " in %s; QEMU has %" PRIu64 " in %s",
                     totals.functions[i].self, symbol, theirs->count, theirs->name);
    }
    assert_int_equal(outside, 0);
    assert_int_equal(totals.all, trace->total);
    assert_int_equal(totals_doubt_bound(profile), 0);
    totals_free(&totals);
    function_list_free(&list);
}

static void check_profile(const char *data_path, const struct qemu_trace *trace, const char *path)
{
    struct profile profile;
    struct error error;
    if (!profile_read(&profile, data_path, &error))
        fail_msg("%s", error.message);
    check_addresses(&profile, trace);
    check_functions(&profile, trace, path);
    profile_free(&profile);
}

static void counts_equal_the_trace(void **state)
{
    const char *path = *state;
    struct qemu_trace trace = qemu_trace(path);

    struct outcome outcome = run_workload(path, &(emuprof_options){.data_path = "block"}, true, 0);
    assert_string_equal(outcome.console, trace.console);
    check_profile("block", &trace, path);
    assert_int_equal(outcome.instructions, trace.total);

    run_workload(path, &(emuprof_options){.data_path = "code"}, false, 0);
    assert_true(files_equal("block", "code"));

    free(OUTPUT_OF(EMUPROF_COMMAND, "run", path, "-o", "run"));
    check_profile("run.emuprof.json", &trace, path);
    qemu_trace_free(&trace);
}

int main(int argc, char **argv)
{
    return each_workload(counts_equal_the_trace, argc, argv);
}
