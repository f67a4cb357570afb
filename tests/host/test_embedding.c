/* The two programs of docs/embedding.md, as they stand there. */
#include <stdlib.h>

#include "host/scene.h"

#include "ra8_profile.inc"

#define DATA "ra8_emulator_profile.emuprof.json"

static void run_example(void)
{
    const char *elf = SCENES;
    free(OUTPUT_OF("arm-none-eabi-objcopy", "-O", "binary", elf, "scenes.bin"));
    struct command command = RUN(EXAMPLE_HOST, elf, "scenes.bin");
    assert_int_equal(command.status, 0);
    command_free(&command);
}

static void short_host_profiles_when_asked(void **state)
{
    (void)state;
    unsetenv("RA8_EMU_PROFILE");
    run_example();
    assert_false(file_exists(DATA));

    setenv("RA8_EMU_PROFILE", "full", 1);
    run_example();
    struct outcome outcome = outcome_of_file(DATA);
    assert_true(outcome_is_exactly(&outcome, BOOT_CHAINS));
    assert_int_equal(outcome.profile.stop.reason, PROFILE_STOP_BREAKPOINT);
    outcome_free(&outcome);
}

static void ra8_glue_profiles_two_cores(void **state)
{
    (void)state;
    struct scene scenes[2];
    setenv("RA8_EMU_PROFILE", "full", 1);
    setenv("RA8_EMU_STOP_PC", "between_calls", 1);
    for (int core = 0; core < 2; core++) {
        struct host *host = scene_load(&scenes[core], NULL, "Reset_Handler");
        assert_true(ra8_profile_open(core, host->uc, "app.elf", host->file.bytes, host->file.size));
        assert_int_equal(ra8_run(core, host_pc(host), 500000), UC_ERR_OK);
    }
    uint64_t instructions;
    assert_true(ra8_profile_end_chunk(&instructions));
    assert_int_equal(instructions, 11);
    assert_true(ra8_profile_finish(NULL));

    struct outcome outcome = outcome_of_file(DATA);
    assert_int_equal(outcome.total, 11 + BOOT_INSTRUCTIONS);
    assert_int_equal(outcome.profile.stop.reason, PROFILE_STOP_ADDRESS);
    outcome_free(&outcome);
    host_close(&scenes[0].host);
    host_close(&scenes[1].host);
}

static void ra8_glue_is_under_60_lines(void **state)
{
    (void)state;
    char *glue = file_read(RA8_GLUE, NULL);
    int lines = 0;
    for (const char *at = glue; *at; at++)
        lines += *at == '\n';
    assert_in_range(lines, 1, 59);
    free(glue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(short_host_profiles_when_asked, scratch_enter,
                                        scratch_leave),
        cmocka_unit_test_setup_teardown(ra8_glue_profiles_two_cores, scratch_enter, scratch_leave),
        cmocka_unit_test(ra8_glue_is_under_60_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
