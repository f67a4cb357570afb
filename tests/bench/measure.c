/* One timed run of one workload. */
#include <time.h>

#include "bench/baseline.h"
#include "bench/bench.h"
#include "support/command.h"
#include "support/exceptions.h"
#include "support/files.h"
#include "support/require.h"

#define PATCHED "workload.elf"
#define SYSTICK_CONTROL 0xE000E010

/* The seconds since `mark`, which moves to now. Other threads count, so a sampler's does. */
static double lap(double *mark)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    double before = *mark;
    *mark = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
    return *mark - before;
}

static void write_firmware(const struct workload *workload, double scale)
{
    struct elf_file file;
    elf_file_open(&file, workload->firmware);
    if (workload->rounds) {
        double rounds = workload->rounds * scale;
        elf_file_patch(&file, "workload_rounds", rounds < 1 ? 1 : (uint32_t)rounds);
    }
    if (workload->tick_period)
        elf_file_patch(&file, "workload_tick_period", workload->tick_period);
    file_write(PATCHED, file.bytes, file.size);
    elf_file_close(&file);
}

static void do_nothing(uc_engine *uc, uint64_t address, uint32_t size, void *user)
{
    (void)uc, (void)address, (void)size, (void)user;
}

static void add_hook(struct host *host, int type, uc_cb_hookcode_t callback, void *user)
{
    uc_hook hook;
    require(uc_hook_add(host->uc, &hook, type, callback, user, 1, 0) == UC_ERR_OK, "no hook");
}

static struct baseline *attach(struct host *host, enum variant variant, const char *frame,
                               FILE *tables)
{
    emuprof_options options = {.mode =
                                   variant == VARIANT_WALL ? EMUPROF_MODE_WALL : EMUPROF_MODE_FULL,
                               .frame = variant == VARIANT_FRAMES ? frame : NULL,
                               .data_path = "out.emuprof.json",
                               .speedscope_path = "out.speedscope.json",
                               .html_path = "out.html",
                               .stream = tables};
    struct baseline *baseline = NULL;
    if (variant == VARIANT_BLOCK_HOOK || variant == VARIANT_CODE_HOOK) {
        add_hook(host, variant == VARIANT_BLOCK_HOOK ? UC_HOOK_BLOCK : UC_HOOK_CODE, do_nothing,
                 NULL);
    } else if (variant == VARIANT_BASELINE) {
        baseline = baseline_open(host->path);
        add_hook(host, UC_HOOK_CODE, baseline_on_instruction, baseline);
    } else if (variant != VARIANT_BARE) {
        host_profile(host, &options, variant != VARIANT_EMUPROF_CODE);
    }
    return baseline;
}

/* As hosts commonly do it: a slice for each period, then the interrupt. */
static void run_with_systick(struct host *host, uint32_t period)
{
    while (host_step(host, period))
        if (host_word(host, SYSTICK_CONTROL) && host_register(host, UC_ARM_REG_IPSR) == 0)
            host_set_register(host, UC_ARM_REG_PC, exceptions_enter(host, EXCEPTION_SYSTICK) | 1);
    require(host->state == HOST_EXITED, "a workload failed under SysTick, at 0x%x", host_pc(host));
}

static struct measurement measure_command(void)
{
    struct command command = RUN_EMUPROF("run", PATCHED, "--max-instructions", "1000000000000");
    require(command.status == 0, "emuprof run failed:\n%s", command.err);
    struct measurement result = {.run = command.cpu_seconds};
    snprintf(result.console, sizeof result.console, "%s", command.out);
    command_free(&command);
    return result;
}

struct measurement measure(const struct workload *workload, double scale, enum variant variant,
                           size_t count, bool write)
{
    write_firmware(workload, scale);
    if (variant == VARIANT_RUN)
        return measure_command();

    FILE *tables = write ? fopen("tables.txt", "w") : NULL;
    struct host host;
    host_open(&host, PATCHED);
    host.on_interrupt = exceptions_serve;

    struct measurement result = {0};
    double mark = 0;
    lap(&mark);
    struct baseline *baseline = attach(&host, variant, workload->frame, tables);
    result.open = lap(&mark);
    if (workload->tick_period)
        run_with_systick(&host, workload->tick_period);
    else
        host_run(&host, count);
    result.run = lap(&mark);
    if (host.prof && write)
        require(emuprof_report(host.prof) == 0, "emuprof_report failed");
    result.write = lap(&mark);

    result.instructions = host.prof ? emuprof_instructions(host.prof) : 0;
    snprintf(result.console, sizeof result.console, "%s", host.console);
    host_close(&host);
    if (baseline)
        baseline_close(baseline);
    if (tables)
        fclose(tables);
    return result;
}
