/*
 * As in ChibiOS: a handler stacks a second frame, so that the thread makes a call before it goes
 * on. An SVC then drops that call.
 *
 * at working: raise 15
 * [boot]
 *   Reset_Handler 11
 *     work 2
 *       deferred 2
 *         leaf 1
 *     leaf 1
 * [SysTick]
 *   SysTick_Handler 8
 * [SVCall]
 *   SVC_Handler 4
 */
#include "scenario.inc"

func Reset_Handler
    ldr r0, =STACK(1)
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
    push {r4, lr}
    bl work
    bl leaf
    exit
func work
    nop
working:
    bx lr
func SysTick_Handler
    mrs r0, psp
    subs r0, #32
    ldr r1, =deferred
    str r1, [r0, #24]
    mov r1, #0x01000000
    str r1, [r0, #28]
    msr psp, r0
    bx lr
func deferred
    bl leaf
    svc 0
    udf 0
func SVC_Handler
    mrs r0, psp
    adds r0, #32
    msr psp, r0
    bx lr
func leaf
    bx lr
endfunc
