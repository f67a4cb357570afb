/*
 * Each thread starts the next by loading SP and jumping to its entry.
 *
 * [boot]
 *   Reset_Handler 2
 *     launch_first 2
 * [first]
 *   first 2
 *     launch_second 2
 * [second]
 *   second 3
 */
#include "scenario.inc"

func Reset_Handler
    push {r4, lr}
    bl launch_first
func launch_first
    ldr sp, =STACK(1)
    b first
func launch_second
    ldr sp, =STACK(1) - 0x100
    b second
func first
    push {r4, lr}
    bl launch_second
    udf 0
func second
    exit
endfunc
