/*
 * A handler that is also called as a function is an exception only when it is one.
 *
 * at between: raise 15
 * [boot]
 *   Reset_Handler 7
 *     SysTick_Handler 6 x3
 * [SysTick]
 *   SysTick_Handler 2
 */
#include "scenario.inc"

func Reset_Handler
    ldr r4, =SysTick_Handler
    blx r4
between:
    blx r4
    bl SysTick_Handler
    exit
func SysTick_Handler
    nop
    bx lr
endfunc
