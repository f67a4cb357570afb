/*
 * Zephyr moves to its main thread's stack and calls its trampoline by name.
 *
 * [boot]
 *   Reset_Handler 2
 *     switch_to_main 6
 * [bg_thread_main]
 *   z_thread_entry 2
 *     bg_thread_main 3
 */
#include "scenario.inc"

func Reset_Handler
    push {r4, lr}
    bl switch_to_main
func switch_to_main
    ldr r0, =STACK(1)
    msr psp, r0
    movs r0, #2
    msr control, r0
    ldr r0, =bg_thread_main
    bl z_thread_entry
    udf 0
func z_thread_entry
    push {r4, lr}
    blx r0
    udf 0
func bg_thread_main
    exit
endfunc
