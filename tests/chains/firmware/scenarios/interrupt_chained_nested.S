/*
 * Two handlers are chained above a third, and a late one comes before another's first instruction.
 *
 * at start: raise 16
 * at in_0: raise 17
 * at return: raise 19
 * at end: raise 17
 * at IRQ1_Handler: raise 19
 * [boot]
 *   Reset_Handler 5
 * [IRQ 0]
 *   IRQ0_Handler 2
 * [IRQ 1] x2
 *   IRQ1_Handler 2 x2
 * [IRQ 3] x2
 *   IRQ3_Handler 2 x2
 */
#include "scenario.inc"

func Reset_Handler
    nop
start:
    nop
end:
    exit
func IRQ0_Handler
    nop
in_0:
    bx lr
func IRQ1_Handler
    bx lr
func IRQ3_Handler
    bx lr
endfunc
