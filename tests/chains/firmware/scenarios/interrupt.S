/*
 * A handler is a context of its own, and is not charged to the call that it interrupts.
 *
 * at in_work: raise 15
 * at in_work: pass 1
 * at in_work: raise 15
 * at between: raise 28
 * [boot]
 *   Reset_Handler 5
 *     work 6 x2
 * [SysTick] x2
 *   SysTick_Handler 6 x2
 *     work 6 x2
 * [IRQ 12]
 *   IRQ12_Handler 1
 *     work 3
 *
 * = cost work: 5 calls, 3 to 3, 15 in all, worst ended at 7
 * = longest SysTick: 6
 * = stack SysTick: 8 in SysTick_Handler
 */
#include "scenario.inc"

func Reset_Handler
    bl work
between:
    bl work
    exit
func SysTick_Handler
    push {r4, lr}
    bl work
    pop {r4, pc}
func IRQ12_Handler
    b work
func work
    nop
in_work:
    nop
    bx lr
endfunc
