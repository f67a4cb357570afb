/*
 * The first thread is started by selecting its stack and jumping, as on ARMv6-M. PendSV then starts
 * a second, and switches back between a call and its target.
 *
 * at leaf: raise 14
 * at second_waits: raise 14
 * [boot]
 *   Reset_Handler 8
 *     start_first 7
 * [first] x2
 *   first 5
 *     leaf 1
 * [PendSV] x2
 *   PendSV_Handler 8 x2
 * [second]
 *   second 2
 *     leaf 1
 *
 * = stack first: 8 in first
 * = stack second: 16 in second
 */
#include "scenario.inc"

func Reset_Handler
    push {r4, lr}
    ldr r4, =STACK(2) - 32
    ldr r0, =second
    str r0, [r4, #24]
    ldr r0, =0x01000000
    str r0, [r4, #28]
    nop
    bl start_first
func start_first
    ldr r0, =STACK(1)
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
    ldr r0, =first
    bx r0
func PendSV_Handler
    mrs r0, psp
    msr psp, r4
    mov r4, r0
    bx lr
func first
    push {r4, lr}
    bl leaf
    exit
func second
    push {r4-r6, lr}
    bl leaf
second_waits:
    b .
func leaf
    bx lr
endfunc
