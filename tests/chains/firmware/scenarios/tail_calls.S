/*
 * A tail call is a child of the function that jumped, however it jumped.
 *
 * [boot]
 *   Reset_Handler 11
 *     direct 1
 *       onward 1
 *         leaf 1
 *     conditional 5 x2
 *       leaf 1
 *     by_register 2
 *       leaf 1
 *     by_load 1
 *       leaf 1
 *     after_frame 4
 *       leaf 2 x2
 */
#include "scenario.inc"

func Reset_Handler
    bl direct
    movs r0, #0
    bl conditional
    movs r0, #1
    bl conditional
    bl by_register
    bl by_load
    bl after_frame
    exit
func direct
    b.w onward
func conditional
    cmp r0, #0
    beq.w leaf
    bx lr
func by_register
    ldr r3, =leaf
    bx r3
func by_load
    ldr pc, =leaf
func after_frame
    push {r4, lr}
    bl leaf
    pop {r4, lr}
    b leaf
func onward
    b leaf
func leaf
    bx lr
endfunc
