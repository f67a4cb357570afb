/*
 * Zephyr keeps the running thread in its record of each core. A thread may have no name.
 *
 * with only mark
 * [sysworkq]
 *   task
 *     mark
 * [task]
 *   task
 *     mark
 */
#include "kernel.h"

struct k_thread {
    uint32_t base[12];
    char name[32];
} threads[] = {{.name = "sysworkq"}, {.name = ""}};

volatile struct z_kernel {
    struct _cpu {
        uint32_t nested;
        char *irq_stack;
        struct k_thread *current;
    } cpus[1];
} _kernel = {{{.current = threads}}};

NOINLINE void task(void)
{
    mark();
    if (current == 1)
        _Exit(0);
    _kernel.cpus[0].current++;
    switch_to(1);
    STAY();
}

int main(void)
{
    create(0, task, NULL);
    create(1, task, NULL);
    start(0);
}
