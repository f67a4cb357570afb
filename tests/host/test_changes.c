/* What changes under the profiler: its attachment, the code, the images, and resets. */
#include <stdlib.h>

#include "host/scene.h"
#include "support/exceptions.h"

enum {
    ELSEWHERE = 0x200000
};

static void attaches_to_code_that_has_run(void **way)
{
    struct scene scene;
    struct host *host = scene_load(&scene, *way, "Reset_Handler");
    scene_finish(host, 0);
    host->state = HOST_RUNNING;
    host_set_pc(host, host_symbol(host, "Reset_Handler"));
    way_attach(*way, host, NULL, NULL);
    scene_conclude(host, BOOT_CHAINS);
}

static void returns_extend_the_chain_after_a_late_attach(void **way)
{
    struct scene scene;
    struct host *host = scene_load(&scene, *way, "Reset_Handler");
    scene_run(host, host_symbol(host, "inside_leaf"), 0);
    way_attach(*way, host, NULL, NULL);
    scene_conclude(host, "[boot];Reset_Handler 1 0\n"
                         "[boot];Reset_Handler;outer 3 0\n"
                         "[boot];Reset_Handler;outer;inner 5 1\n"
                         "[boot];Reset_Handler;outer;inner;leaf 5 1\n");
}

static void attaches_inside_a_handler(void **way)
{
    struct scene scene;
    struct host *host = scene_load(&scene, *way, "supervisor_calls");
    host->on_interrupt = exceptions_serve;
    scene_run(host, host_symbol(host, "inside_leaf"), 0);
    way_attach(*way, host, NULL, NULL);
    scene_conclude(host, "[SVCall];SVC_Handler 4 1\n[SVCall];SVC_Handler;leaf 5 1\n"
                         "[boot];supervisor_calls 4 0\n[boot];supervisor_calls;leaf 3 1\n");
}

#define PAUSED_CHAINS                                                                              \
    "[boot];Reset_Handler 3 1\n"                                                                   \
    "[boot];Reset_Handler;outer 3 1\n"                                                             \
    "[boot];Reset_Handler;outer;inner 4 1\n"                                                       \
    "[boot];Reset_Handler;outer;inner;leaf 3 1\n"

static void pauses_between_runs(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "Reset_Handler", NULL, NULL);
    host_step(host, 8);
    emuprof_pause(host->prof, true);
    host_step(host, 9);
    assert_int_equal(emuprof_instructions(host->prof), 8);
    emuprof_pause(host->prof, false);
    scene_conclude(host, PAUSED_CHAINS);
}

static void toggle_pause(uc_engine *uc, uint64_t address, uint32_t size, struct scene *scene)
{
    (void)uc, (void)address, (void)size;
    emuprof_pause(scene->host.prof, !scene->times++);
}

static void add_toggle(struct host *host)
{
    uint32_t address = host_symbol(host, "inside_leaf");
    HOOK(host, UC_HOOK_CODE, toggle_pause, address, address);
}

static void pauses_from_a_hook(void **way)
{
    struct scene scene;
    scene_conclude(scene_open(&scene, *way, "Reset_Handler", NULL, add_toggle), PAUSED_CHAINS);
}

static void detaches_and_keeps_the_profile(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "loop", NULL, NULL);
    host_set_register(host, UC_ARM_REG_R4, 10);
    host_step(host, 1 + 6 * 4 + 2);
    emuprof_detach(host->prof);
    scene_finish(host, 1000);
    assert_int_equal(host_register(host, UC_ARM_REG_R0), 20);

    emuprof *prof = host->prof;
    host->close = NULL;
    host_close(host);
    struct outcome outcome = outcome_of(prof);
    assert_true(outcome_is_exactly(&outcome, "[boot];loop 14 1\n[boot];loop;leaf 13 5\n"));
    outcome_free(&outcome);
    emuprof_close(prof);
}

static void engine_runs_on_after_close(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "loop", NULL, NULL);
    host_set_register(host, UC_ARM_REG_R4, 10);
    scene_finish(host, 0);
    emuprof_close(host->prof);
    host->prof = NULL;
    host_set_register(host, UC_ARM_REG_R4, 10);
    assert_int_equal(uc_emu_start(host->uc, host_symbol(host, "loop") | 1, 0, 0, 0), UC_ERR_OK);
    assert_int_equal(host_register(host, UC_ARM_REG_R0), 20);
    host_close(host);
}

static void guest_rewrites_its_code(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "rewriting", NULL, NULL);
    scene_finish(host, 0);
    assert_int_equal(host_register(host, UC_ARM_REG_R0), 6);
    scene_conclude(host, "[boot];rewriting 10 1\n[boot];rewriting;rewritten 10 4\n");
}

static void patch_leaf(struct host *host)
{
    host_set_word(host, host_symbol(host, "leaf"), 0x0005f100); /* add.w r0, r0, #5 */
    emuprof_code_changed(host->prof, host_symbol(host, "leaf"), 4);
}

static void expect_patched_loop(struct host *host)
{
    scene_finish(host, 0);
    assert_int_equal(host_register(host, UC_ARM_REG_R0), 4 * 2 + 6 * 5);
    scene_conclude(host, "[boot];loop 32 1\n[boot];loop;leaf 24 10\n");
}

static void host_patches_code_between_runs(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "loop", NULL, NULL);
    host_set_register(host, UC_ARM_REG_R4, 10);
    host_step(host, 1 + 6 * 4);
    patch_leaf(host);
    expect_patched_loop(host);
}

static void patch_after_four(uc_engine *uc, uint64_t address, uint32_t size, struct scene *scene)
{
    (void)uc, (void)address, (void)size;
    if (++scene->times == 4)
        patch_leaf(&scene->host);
}

static void add_patcher(struct host *host)
{
    uint32_t address = host_symbol(host, "loop_head") + 6;
    HOOK(host, UC_HOOK_CODE, patch_after_four, address, address);
}

static void host_patches_code_from_a_hook(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "loop", NULL, add_patcher);
    host_set_register(host, UC_ARM_REG_R4, 10);
    expect_patched_loop(host);
}

static void reset_ends_every_call_whether_announced_or_not(void **way)
{
    for (int announced = 0; announced < 2; announced++) {
        struct scene scene;
        struct host *host = scene_open(&scene, *way, "Reset_Handler", NULL, NULL);
        uint32_t sp = host_register(host, UC_ARM_REG_SP);
        host_step(host, 8);
        if (announced)
            emuprof_reset(host->prof);
        host_set_register(host, UC_ARM_REG_SP, sp);
        host_set_pc(host, host_symbol(host, "Reset_Handler"));
        scene_conclude(host, "[boot];Reset_Handler 5 2\n"
                             "[boot];Reset_Handler;outer 7 2\n"
                             "[boot];Reset_Handler;outer;inner 11 3\n"
                             "[boot];Reset_Handler;outer;inner;leaf 7 3\n");
    }
}

static void reset_before_the_first_run_changes_nothing(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "Reset_Handler", NULL, NULL);
    emuprof_reset(host->prof);
    scene_conclude(host, BOOT_CHAINS);
}

static void load_elsewhere(struct host *host)
{
    struct elf_file file;
    GElf_Phdr segment;
    elf_file_open(&file, FIRMWARE("host_nonsecure"));
    assert_non_null(gelf_getphdr(file.elf, 0, &segment));
    uc_mem_write(host->uc, ELSEWHERE, file.bytes + segment.p_offset, segment.p_filesz);
    elf_file_close(&file);
}

static void images_come_from_memory_and_with_an_offset(void **way)
{
    struct scene scene;
    struct host *host = scene_load(&scene, *way, "calling_elsewhere");
    emuprof_image image = {.path = FIRMWARE("host_nonsecure"), .offset = ELSEWHERE};
    emuprof_options options = {.images = &image, .image_count = 1};
    char *bytes = file_read(SCENES, &options.elf_size);
    options.elf_data = bytes;
    host->path = "no such file.elf";
    load_elsewhere(host);
    way_attach(*way, host, &options, NULL);
    memset(bytes, 0, options.elf_size);
    free(bytes);
    scene_conclude(host, "[boot];calling_elsewhere 4 1\n"
                         "[boot];calling_elsewhere;Reset_Handler_NS 5 1\n"
                         "[boot];calling_elsewhere;Reset_Handler_NS;leaf 3 1\n"
                         "[boot];calling_elsewhere;Reset_Handler_NS;nonsecure_leaf 2 1\n");
}

static void later_image_names_code_from_then_on(void **way)
{
    struct scene scene;
    struct host *host = scene_open(&scene, *way, "calling_elsewhere", NULL, NULL);
    load_elsewhere(host);
    scene_finish(host, 0);
    emuprof_image image = {.path = FIRMWARE("host_nonsecure"), .offset = ELSEWHERE};
    assert_int_equal(emuprof_add_image(host->prof, &image), 0);
    host->state = HOST_RUNNING;
    emuprof_reset(host->prof);
    host_set_pc(host, host_symbol(host, "calling_elsewhere"));
    scene_finish(host, 0);

    struct outcome outcome = outcome_of(host->prof);
    assert_int_equal(outcome.total, 28);
    assert_int_equal(outcome_self(&outcome, "0x00200000"), 5);
    assert_int_equal(outcome_self(&outcome, "Reset_Handler_NS"), 5);
    assert_int_equal(outcome.doubts, 0);
    outcome_free(&outcome);
    host_close(host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attaches_to_code_that_has_run),
        cmocka_unit_test(returns_extend_the_chain_after_a_late_attach),
        cmocka_unit_test(attaches_inside_a_handler),
        cmocka_unit_test(pauses_between_runs),
        cmocka_unit_test(pauses_from_a_hook),
        cmocka_unit_test(detaches_and_keeps_the_profile),
        cmocka_unit_test(engine_runs_on_after_close),
        cmocka_unit_test(guest_rewrites_its_code),
        cmocka_unit_test(host_patches_code_between_runs),
        cmocka_unit_test(host_patches_code_from_a_hook),
        cmocka_unit_test(reset_ends_every_call_whether_announced_or_not),
        cmocka_unit_test(reset_before_the_first_run_changes_nothing),
        cmocka_unit_test(images_come_from_memory_and_with_an_offset),
        cmocka_unit_test(later_image_names_code_from_then_on),
    };
    return RUN_IN_EVERY_WAY(tests);
}
