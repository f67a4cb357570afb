/* The stop address, budgets, the idle stop and the host's own reason. */
#include <stdlib.h>

#include "base/text.h"
#include "capture/core.h"
#include "host/scene.h"
#include "support/exceptions.h"

static void expect_stop(struct host *host, enum profile_stop_reason reason, uint32_t address,
                        uint64_t total)
{
    struct outcome outcome = outcome_of(host->prof);
    assert_int_equal(outcome.profile.stop.reason, reason);
    assert_int_equal(outcome.profile.stop.address, address);
    assert_int_equal(outcome.total, total);
    assert_int_equal(outcome.doubts, 0);
    outcome_free(&outcome);
}

static void stops_by_symbol_and_lets_the_host_go_on(void **way)
{
    static const struct {
        const char *symbol;
        uint64_t before;
    } stops[] = {{"Reset_Handler", 0}, {"leaf", 7}, {"inside_leaf", 8}, {"between_calls", 11}};
    for (size_t i = 0; i < 2 * ARRAY_LENGTH(stops); i++) {
        struct scene scene;
        const char *symbol = stops[i / 2].symbol;
        struct host *host =
            scene_open(&scene, *way, "Reset_Handler", &(emuprof_options){.stop_at = symbol}, NULL);
        while (!emuprof_stopped(host->prof))
            assert_true(host_step(host, i % 2));
        assert_int_equal(emuprof_stopped(host->prof), EMUPROF_STOP_ADDRESS);
        assert_int_equal(host_pc(host), host_symbol(host, symbol));

        scene_finish(host, 0);
        assert_int_equal(host_register(host, UC_ARM_REG_R0), 7);
        expect_stop(host, PROFILE_STOP_ADDRESS, host_symbol(host, symbol), stops[i / 2].before);
        host_close(host);
    }
}

/* The earlier runs go without an exit, since the address is still far. */
static void stop_address_is_met_after_many_short_runs(void **way)
{
    for (size_t count = 1; count <= 12; count++) {
        struct scene scene;
        struct host *host = scene_open(&scene, *way, "Reset_Handler",
                                       &(emuprof_options){.stop_at = "inside_leaf"}, NULL);
        host_step(host, 3);
        while (!emuprof_stopped(host->prof))
            assert_true(host_step(host, count));
        assert_int_equal(host_pc(host), host_symbol(host, "inside_leaf"));
        assert_int_equal(host_register(host, UC_ARM_REG_R0), 2);
        expect_stop(host, PROFILE_STOP_ADDRESS, host_pc(host), 8);
        host_close(host);
    }
}

static void stops_at_any_instruction_of_an_it_block(void **state)
{
    const struct way *way = *state;
    for (uint32_t ran = 1; ran <= 7; ran++) {
        struct scene scene;
        struct host *host = scene_load(&scene, way, "it_block");
        uint32_t stop = host_pc(host) + 2 * ran;
        char *text = text_format(ran % 2 ? "0x%x" : "%u", stop | (ran % 3 == 0));
        way_attach(way, host, &(emuprof_options){.stop_at = text}, NULL);
        free(text);
        assert_true(host_step(host, 0));

        /* A code hook cannot stop among conditional instructions, so it stops before the IT. */
        uint32_t early = !way->wrapped && ran > 2 && ran < 7 ? ran - 2 : 0;
        assert_int_equal(host_pc(host), stop - 2 * early);
        expect_stop(host, PROFILE_STOP_ADDRESS, stop - 2 * early, ran - early);
        scene_finish(host, 0);
        assert_int_equal(host_register(host, UC_ARM_REG_R0), 7);
        host_close(host);
    }
}

static void stop_address_leaves_the_hosts_until_working(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "Reset_Handler",
                                   &(emuprof_options){.stop_at = "between_calls"}, NULL);
    scene_run(host, host_symbol(host, "inside_leaf"), 0);
    assert_int_equal(host_pc(host), host_symbol(host, "inside_leaf"));
    assert_int_equal(emuprof_stopped(host->prof), EMUPROF_STOP_NONE);
    scene_run(host, host_symbol(host, "timed"), 0);
    expect_stop(host, PROFILE_STOP_ADDRESS, host_symbol(host, "between_calls"), 11);
    host_close(host);
}

static void stop_address_leaves_the_hosts_exits_working(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "Reset_Handler",
                                   &(emuprof_options){.stop_at = "between_calls"}, NULL);
    uint64_t exits[] = {host_symbol(host, "inside_leaf")};
    uc_ctl_exits_enable(host->uc);
    uc_ctl_set_exits(host->uc, exits, 1);
    host_step(host, 0);
    assert_int_equal(host_pc(host), exits[0]);

    size_t count;
    uc_ctl(host->uc, UNICORN_READ(UC_CTL_UC_EXITS_CNT, 1), &count);
    assert_int_equal(count, 1);
    exits[0] = host_symbol(host, "timed");
    uc_ctl_set_exits(host->uc, exits, 1);
    host_step(host, 0);
    expect_stop(host, PROFILE_STOP_ADDRESS, host_symbol(host, "between_calls"), 11);
    host_close(host);
}

static void stop_address_is_found_in_code_that_has_run(void **way)
{
    struct scene scene;
    struct host *host = scene_load(&scene, *way, "loop");
    host_set_register(host, UC_ARM_REG_R4, 10);
    scene_run(host, 0, 1 + 6 * 5);
    way_attach(*way, host, &(emuprof_options){.stop_at = "inside_leaf"}, NULL);
    host_step(host, 0);
    expect_stop(host, PROFILE_STOP_ADDRESS, host_symbol(host, "inside_leaf"), 2);
    host_close(host);
}

static void exception_at_the_stop_address_is_not_profiled(void **way)
{
    struct scene scene;
    struct host *host =
        scene_open(&scene, *way, "sleeping", &(emuprof_options){.stop_at = "after_sleep"}, NULL);
    host->on_interrupt = exceptions_serve;
    host_step(host, 0);
    host_set_pc(host, exceptions_enter(host, EXCEPTION_SVC));
    scene_finish(host, 0);
    expect_stop(host, PROFILE_STOP_ADDRESS, host_symbol(host, "after_sleep"), 1);
    host_close(host);
}

/* A pass is a call, 3 instructions up to a return, and 2 up to a branch. */
static void budget_ends_a_run_at_the_next_branch(void **state)
{
    static const uint64_t ends[] = {2, 2, 2, 5, 5, 5, 7, 7, 8, 11, 11, 11, 13, 13, 14};
    for (uint64_t ticks = 0; ticks < ARRAY_LENGTH(ends); ticks++) {
        struct scene scene;
        struct host *host = scene_open(&scene, *state, "loop", NULL, NULL);
        host_set_register(host, UC_ARM_REG_R4, 100);
        emuprof_stop_after(host->prof, ticks);
        assert_true(host_step(host, 0));
        assert_true(emuprof_ran_out(host->prof));
        assert_int_equal(emuprof_instructions(host->prof), ends[ticks]);

        assert_false(host_step(host, 0));
        assert_false(emuprof_ran_out(host->prof));
        assert_int_equal(host_register(host, UC_ARM_REG_R0), 200);
        scene_conclude(host, "[boot];loop 302 1\n[boot];loop;leaf 300 100\n");
    }
}

static void budget_ends_a_run_just_before_a_breakpoint(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "Reset_Handler", NULL, NULL);
    emuprof_stop_after(host->prof, BOOT_INSTRUCTIONS - 1);
    assert_true(host_step(host, 0));
    assert_true(emuprof_ran_out(host->prof));
    expect_stop(host, PROFILE_STOP_NONE, host_pc(host), BOOT_INSTRUCTIONS - 1);
    scene_conclude(host, BOOT_CHAINS);
}

static void stop_soon(uc_engine *uc, uint64_t address, uint32_t size, struct scene *scene)
{
    (void)uc, (void)address, (void)size;
    if (++scene->times == 50)
        emuprof_stop_after(scene->host.prof, 0);
}

static void add_stop_soon(struct host *host)
{
    uint32_t address = host_symbol(host, "inside_leaf");
    HOOK(host, UC_HOOK_CODE, stop_soon, address, address);
}

static void hook_asks_for_a_stop_at_the_next_branch(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "loop", NULL, add_stop_soon);
    host_set_register(host, UC_ARM_REG_R4, 100);
    assert_true(host_step(host, 0));
    expect_stop(host, PROFILE_STOP_NONE, host_symbol(host, "loop_head") + 4, 1 + 49 * 6 + 4);
    scene_conclude(host, "[boot];loop 302 1\n[boot];loop;leaf 300 100\n");
}

static void budget_can_be_taken_back(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "Reset_Handler", NULL, NULL);
    emuprof_stop_after(host->prof, 3);
    emuprof_stop_after(host->prof, UINT64_MAX);
    assert_false(host_step(host, 0));
    scene_conclude(host, BOOT_CHAINS);
}

static struct host *open_chunked(struct scene *scene, const struct way *way, const char *need)
{
    setenv("RA8_EMU_PROFILE_IDLE_INSNS", "10", 1);
    setenv("RA8_EMU_PROFILE_IDLE_ARM", "4", 1);
    setenv("RA8_EMU_PROFILE_IDLE_NEED", need, 1);
    struct host *host = scene_open(scene, way, "loop", NULL, NULL);
    host_set_register(host, UC_ARM_REG_R4, 1000);
    return host;
}

static emuprof_stop run_chunk(struct host *host, size_t instructions)
{
    host_step(host, 1);
    host_step(host, instructions - 1);
    return emuprof_end_chunk(host->prof);
}

static void idle_stop_needs_quiet_chunks_in_a_row_once_armed(void **way)
{
    static const size_t chunks[] = {2, 2, 2, 2, 2, 9, 10, 9, 2, 9};
    struct scene scene;
    struct host *host = open_chunked(&scene, *way, "3");
    for (size_t i = 0; i < ARRAY_LENGTH(chunks); i++)
        assert_int_equal(run_chunk(host, chunks[i]),
                         i + 1 < ARRAY_LENGTH(chunks) ? EMUPROF_STOP_NONE : EMUPROF_STOP_IDLE);
    expect_stop(host, PROFILE_STOP_IDLE, host_pc(host), 49);
    host_close(host);
}

static void idle_stop_can_be_turned_off(void **way)
{
    struct scene scene;
    struct host *host = open_chunked(&scene, *way, "0");
    for (int i = 0; i < 700; i++)
        assert_int_equal(run_chunk(host, 2), EMUPROF_STOP_NONE);
    host_close(host);
}

static void hosts_reason_is_kept(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "faulting", NULL, NULL);
    host_step(host, 0);
    emuprof_set_stop(host->prof, EMUPROF_STOP_FAULT, "read of 0x40000000");
    emuprof_note(host->prof, "no device there");
    assert_int_equal(emuprof_end_chunk(host->prof), EMUPROF_STOP_FAULT);

    expect_stop(host, PROFILE_STOP_FAULT, host_symbol(host, "the_fault"), 5);
    struct outcome outcome = outcome_of(host->prof);
    const struct profile *profile = &outcome.profile;
    assert_string_equal(profile->stop.detail, "read of 0x40000000");
    assert_string_equal(profile->notes[0], "no device there");
    assert_string_equal(profile->functions[profile->nodes[profile->stop.node].function].name,
                        "device_access");
    outcome_free(&outcome);
    host_close(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stops_by_symbol_and_lets_the_host_go_on),
        cmocka_unit_test(stop_address_is_met_after_many_short_runs),
        cmocka_unit_test(stops_at_any_instruction_of_an_it_block),
        cmocka_unit_test(stop_address_leaves_the_hosts_until_working),
        cmocka_unit_test(stop_address_leaves_the_hosts_exits_working),
        cmocka_unit_test(stop_address_is_found_in_code_that_has_run),
        cmocka_unit_test(exception_at_the_stop_address_is_not_profiled),
        cmocka_unit_test(budget_ends_a_run_at_the_next_branch),
        cmocka_unit_test(budget_ends_a_run_just_before_a_breakpoint),
        cmocka_unit_test(hook_asks_for_a_stop_at_the_next_branch),
        cmocka_unit_test(budget_can_be_taken_back),
        cmocka_unit_test(idle_stop_needs_quiet_chunks_in_a_row_once_armed),
        cmocka_unit_test(idle_stop_can_be_turned_off),
        cmocka_unit_test(hosts_reason_is_kept),
    };
    return RUN_IN_EVERY_WAY(tests);
}
