/*
 * Running off the end of one symbol into the next is a tail call, also after a branch not taken
 * and after a call that returns there.
 *
 * [boot]
 *   Reset_Handler 7
 *     first 2 x2
 *       second 4 x2
 *         third 4 x2
 *     calls_last 2
 *       after_call 1
 *       leaf 1
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    bl first
    bl first
    bl calls_last
    bl leaf
    exit
func first
    movs r0, #1
func second
    cmp r0, #0
    beq first
func third
    nop
    bx lr
func calls_last
    push {r4, lr}
    bl leaf
func after_call
    pop {r4, pc}
func leaf
    bx lr
endfunc
