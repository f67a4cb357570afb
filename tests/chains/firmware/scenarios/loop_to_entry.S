/*
 * A branch back to a function's first instruction is not a call, but a BL to it is.
 *
 * [boot]
 *   Reset_Handler 7
 *     loops 7
 *     recurses 5
 *       recurses 5
 *         recurses 4
 */
#include "scenario.inc"

func Reset_Handler
    movs r0, #3
    bl loops
    movs r0, #3
    bl recurses
    exit
func loops
    subs r0, #1
    bne loops
    bx lr
func recurses
    push {r4, lr}
    subs r0, #1
    beq 1f
    bl recurses
1:  pop {r4, pc}
endfunc
