/*
 * A frame too large for one instruction is made and released through a register, with no branch
 * between.
 *
 * [boot]
 *   Reset_Handler 4
 *     leaf 8
 *
 * = stack boot: 608 in leaf < Reset_Handler
 */
#include "scenario.inc"

func Reset_Handler
    bl leaf
    exit
func leaf
    push {r7, lr}
    ldr r7, =-600
    add sp, r7
    str r0, [sp]
    movs r3, #150
    lsls r3, #2
    add sp, r3
    pop {r7, pc}
endfunc
