/*
 * A Thumb-1 veneer saves a register on the stack, and lld's jumps by a POP.
 *
 * [boot]
 *   Reset_Handler 6
 *     by_bx 5
 *       far 1
 *     by_pop 4
 *       far 1
 *     far 1
 */
#include "scenario.inc"

func Reset_Handler
    bl by_bx
    bl by_pop
    bl far
    exit
func by_bx
    push {r0}
    ldr r0, =far
    mov ip, r0
    pop {r0}
    bx ip
func by_pop
    push {r0, r1}
    ldr r0, =far
    str r0, [sp, #4]
    pop {r0, pc}
func far
    bx lr
endfunc
