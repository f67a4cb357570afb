/*
 * A handler ends by a conditional return, and what it interrupted goes on at the very next address.
 *
 * at next: pass 2
 * at next: raise 15
 * [boot]
 *   Reset_Handler 6
 *     SysTick_Handler 15 x3
 * [SysTick]
 *   SysTick_Handler 3
 */
#include "scenario.inc"

func Reset_Handler
    bl SysTick_Handler
    bl SysTick_Handler
    bl SysTick_Handler
    exit
func SysTick_Handler
    cmp lr, #0
    it lt
    bxlt lr
next:
    nop
    bx lr
endfunc
