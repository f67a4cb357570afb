/*
 * A handler ends in a conditional pop, and the thread that it returns to is on another stack.
 *
 * at interrupted: raise 15
 * [boot]
 *   Reset_Handler 9
 * [SysTick]
 *   SysTick_Handler 5
 *
 * = stack SysTick: 8 in SysTick_Handler
 */
#include "scenario.inc"

func Reset_Handler
    ldr r0, =STACK(2)
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
    nop
interrupted:
    exit
func SysTick_Handler
    push {r7, lr}
    movs r0, #0
    cmp r0, #0
    it eq
    popeq {r7, pc}
    pop {r7, pc}
endfunc
