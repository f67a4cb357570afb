/*
 * A thread on PSP writes MSP, which it is not using, and then calls through a register.
 *
 * [boot]
 *   Reset_Handler 9
 *     inner 6
 *       leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    ldr r0, =STACK(2)
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
    bl inner
    exit
func inner
    push {r4, lr}
    ldr r0, =STACK(1)
    msr msp, r0
    ldr r1, =leaf
    blx r1
    pop {r4, pc}
func leaf
    bx lr
endfunc
