#include "record/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "image/demangle.h"

static const struct idle_loop {
    const char *symbol;
    const char *beside; /* for a name that other code might use: a symbol of the same kernel */
} idle_loops[] = {
    {"prvIdleTask", NULL},                        /* FreeRTOS */
    {"prvPassiveIdleTask", NULL},                 /* FreeRTOS */
    {"__tx_ts_wait", NULL},                       /* ThreadX */
    {"_tx_thread_schedule_loop", NULL},           /* ThreadX on RISC-V */
    {"idle", "z_thread_entry"},                   /* Zephyr */
    {"arch_cpu_idle", NULL},                      /* Zephyr */
    {"osRtxIdleThread", NULL},                    /* RTX5 */
    {"os_idle_demon", NULL},                      /* RTX4 */
    {"OS_TaskIdle", NULL},                        /* uC/OS-II */
    {"OS_IdleTask", NULL},                        /* uC/OS-III */
    {"OS_Idle", NULL},                            /* embOS */
    {"__idle_thread", NULL},                      /* ChibiOS */
    {"rt_thread_idle_entry", NULL},               /* RT-Thread 4 */
    {"idle_thread_entry", "rt_thread_idle_init"}, /* RT-Thread 5 */
    {"up_idle", NULL},                            /* NuttX */

    /* These wait for a timer, in loops that are not plain spins. */
    {"HAL_Delay", NULL},          /* STM32 HAL */
    {"LL_mDelay", NULL},          /* STM32 LL */
    {"z_impl_k_busy_wait", NULL}, /* Zephyr */
};

/* Compilers add suffixes such as .lto_priv.0. */
static bool is_named(const char *symbol, const char *name)
{
    size_t length = strlen(name);
    return strncmp(symbol, name, length) == 0 && (!symbol[length] || symbol[length] == '.');
}

bool kernel_matches_idle_pattern(const struct firmware *firmware, const char *symbol)
{
    const regex_t *pattern = &firmware->idle;
    char *readable = demangle(symbol);
    bool matches = regexec(pattern, symbol, 0, NULL, 0) == 0 ||
                   (readable && regexec(pattern, readable, 0, NULL, 0) == 0);
    free(readable);
    return matches;
}

bool kernel_is_idle(const struct firmware *firmware, const struct image *image, const char *symbol)
{
    for (size_t i = 0; i < ARRAY_LENGTH(idle_loops); i++) {
        uint32_t address;
        if (is_named(symbol, idle_loops[i].symbol) &&
            (!idle_loops[i].beside || image_symbol(image, idle_loops[i].beside, &address)))
            return true;
    }
    return firmware->has_idle && kernel_matches_idle_pattern(firmware, symbol);
}

bool kernel_starts_thread(const char *symbol)
{
    return is_named(symbol, "z_thread_entry");
}
