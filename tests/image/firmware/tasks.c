/* The pointers through which kernels name the running task. */
#include <stddef.h>
#include <stdint.h>

typedef struct task {
    volatile uint32_t *top;
    uint8_t priority;
    uint64_t wakes_at;
    char pcTaskName[16];
} task_t;
_Static_assert(offsetof(task_t, pcTaskName) == 16, "the test expects this");

struct thread {
    uint32_t registers[100];
    const char *tx_thread_name;
};

task_t *volatile pxCurrentTCB;
task_t *volatile pxCurrentTCBs[2];
struct thread *_tx_thread_current_ptr;
task_t not_a_pointer;

volatile struct {
    uint32_t ticks;
    struct {
        uint32_t nested;
        task_t *current;
        task_t *idle;
    } cores[3];
} kernel;

int has_task(void);

int main(void)
{
    *(struct thread *volatile *)&_tx_thread_current_ptr = NULL;
    *(volatile uint8_t *)&not_a_pointer.priority = 1;
    kernel.ticks = 1;
    return has_task() + (pxCurrentTCBs[1] != NULL);
}
