/*
 * ThreadX points at a thread's name. One without a name is called after its entry function.
 *
 * with only mark
 * [usb host]
 *   _tx_thread_shell_entry
 *     body
 *       mark
 * [body]
 *   _tx_thread_shell_entry
 *     body
 *       mark
 */
#include "kernel.h"

struct TX_THREAD_STRUCT {
    uint32_t tx_thread_id;
    const char *tx_thread_name;
} blocks[] = {{.tx_thread_name = "usb host"}, {.tx_thread_name = NULL}};

struct TX_THREAD_STRUCT *volatile _tx_thread_current_ptr = blocks;

NOINLINE void _tx_thread_shell_entry(void (*entry)(void))
{
    entry();
    if (++_tx_thread_current_ptr == &blocks[2])
        _Exit(0);
    switch_to(1);
}

NOINLINE void body(void)
{
    mark();
    STAY();
}

int main(void)
{
    create(0, _tx_thread_shell_entry, body);
    create(1, _tx_thread_shell_entry, body);
    start(0);
}
