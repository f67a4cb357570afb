/*
 * Handlers nest, and the inner one's run is left out of the outer one's.
 *
 * at start: raise 16
 * at in_0: raise 17
 * at in_1: raise 19
 * at IRQ0_last: raise 17
 * [boot]
 *   Reset_Handler 4
 * [IRQ 0]
 *   IRQ0_Handler 3
 *     work 2
 * [IRQ 1] x2
 *   IRQ1_Handler 4 x2
 * [IRQ 3]
 *   IRQ3_Handler 1
 *
 * = longest IRQ 0: 5
 * = longest IRQ 1: 2
 */
#include "scenario.inc"

func Reset_Handler
    nop
start:
    exit
func IRQ0_Handler
    push {lr}
    bl work
IRQ0_last:
    pop {pc}
func work
    nop
in_0:
    bx lr
func IRQ1_Handler
    nop
in_1:
    bx lr
func IRQ3_Handler
    bx lr
endfunc
