/*
 * A handler is copied to RAM, and calls back into flash.
 *
 * at copied: raise 15
 * [boot]
 *   Reset_Handler 7
 * [SysTick]
 *   SysTick_Handler 4
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    ldr r0, =__ramfunc_load
    ldr r1, =__ramfunc_start
    ldm r0!, {r2-r5}
    stm r1!, {r2-r5}
copied:
    exit
func leaf
    bx lr
endfunc

    .section .ramfunc, "ax", %progbits
func SysTick_Handler
    push {r4, lr}
    ldr r0, =leaf
    blx r0
    pop {r4, pc}
endfunc
