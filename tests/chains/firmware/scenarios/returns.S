/*
 * Every form of return.
 *
 * [boot]
 *   Reset_Handler 13
 *     by_bx 1
 *     by_pop 2
 *     by_ldm 2
 *     by_ldr 2
 *     by_mov 1
 *     by_other_register 3
 *     by_plain_load 3
 *     by_condition 9 x2
 */
#include "scenario.inc"

func Reset_Handler
    bl by_bx
    bl by_pop
    bl by_ldm
    bl by_ldr
    bl by_mov
    bl by_other_register
    bl by_plain_load
    movs r0, #0
    bl by_condition
    bl by_condition
    exit
func by_bx
    bx lr
func by_pop
    push {r4, lr}
    pop {r4, pc}
func by_ldm
    push {r8, lr}
    pop {r8, pc}
func by_ldr
    str lr, [sp, #-8]!
    ldr pc, [sp], #8
func by_mov
    mov pc, lr
func by_other_register
    push {lr}
    pop {r3}
    bx r3
func by_plain_load
    ldr r1, =RAM
    str lr, [r1]
    ldr pc, [r1]
func by_condition /* taken in the first call only */
    cmp r0, #0
    itt eq
    moveq r0, #1
    bxeq lr
    bx lr
endfunc
