/*
 * A main loop that polls two flags is idle while it skips their work: passes of 5 instructions,
 * two between the first jump back and the pass that works, and three after it.
 *
 * at top: pass 3
 * at top: raise 15
 * at top: pass 4
 * at top: raise 16
 * [boot]
 *   Reset_Handler 37 idle 25
 *     work 2
 * [SysTick]
 *   SysTick_Handler 2
 * [IRQ 0]
 *   IRQ0_Handler 3
 */
#include "scenario.inc"

func Reset_Handler
    ldr r4, =RAM
top:
    ldr r0, [r4]
    cbz r0, 1f
    bl work
1:  ldr r1, [r4, #4]
    cbz r1, 2f
    bl work
2:  b top
func work
    str r1, [r4]
    bx lr
func SysTick_Handler
    str r4, [r4]
    bx lr
func IRQ0_Handler
    exit
endfunc
