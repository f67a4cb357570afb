#include "record/kernel_symbols.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "image/demangle.h"

struct known_name {
    const char *symbol;
    const char *beside; /* for a name that other code might use: a symbol of the same kernel */
};

/* These call none of the application's code, so all that they run is idle. */
static const struct known_name waits[] = {
    {"__tx_ts_wait", NULL},             /* ThreadX */
    {"_tx_thread_schedule_loop", NULL}, /* ThreadX on RISC-V */
    {"arch_cpu_idle", NULL},            /* Zephyr */
    {"up_idle", NULL},                  /* NuttX */
    {"HAL_Delay", NULL},                /* STM32 HAL */
    {"LL_mDelay", NULL},                /* STM32 LL */
    {"z_impl_k_busy_wait", NULL},       /* Zephyr */
};

/* These call the application's hooks, so each pass is judged by what it does. */
static const struct known_name idle_tasks[] = {
    {"prvIdleTask", NULL},                        /* FreeRTOS */
    {"prvPassiveIdleTask", NULL},                 /* FreeRTOS */
    {"idle", "z_thread_entry"},                   /* Zephyr */
    {"osRtxIdleThread", NULL},                    /* RTX5 */
    {"os_idle_demon", NULL},                      /* RTX4 */
    {"OS_TaskIdle", NULL},                        /* uC/OS-II */
    {"OS_IdleTask", NULL},                        /* uC/OS-III */
    {"OS_Idle", NULL},                            /* embOS */
    {"_idle_thread", NULL},                       /* ChibiOS 19 and 20 */
    {"__idle_thread", NULL},                      /* ChibiOS 21 */
    {"rt_thread_idle_entry", NULL},               /* RT-Thread 4 */
    {"idle_thread_entry", "rt_thread_idle_init"}, /* RT-Thread 5 */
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

static bool is_among(const struct known_name *names, size_t count, const struct image *image,
                     const char *symbol)
{
    for (const struct known_name *name = names; name < names + count; name++) {
        uint32_t address;
        if (is_named(symbol, name->symbol) &&
            (!name->beside || image_symbol(image, name->beside, &address)))
            return true;
    }
    return false;
}

bool kernel_is_idle(const struct firmware *firmware, const struct image *image, const char *symbol)
{
    return is_among(waits, ARRAY_LENGTH(waits), image, symbol) ||
           (firmware->has_idle && kernel_matches_idle_pattern(firmware, symbol));
}

bool kernel_is_idle_task(const struct image *image, const char *symbol)
{
    return is_among(idle_tasks, ARRAY_LENGTH(idle_tasks), image, symbol);
}

bool kernel_starts_thread(const char *symbol)
{
    return is_named(symbol, "z_thread_entry");
}
