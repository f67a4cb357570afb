/*
 * Thumb-1 has no far jump but BL. Within a function it is no call.
 *
 * [boot]
 *   Reset_Handler 5
 *     large 16
 *       leaf 3 x3
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    bl large
    bl leaf
    exit
func large
    push {r4, lr}
    movs r4, #3
1:  bl leaf
    subs r4, #1
    beq 3f
    bl 2f
3:  pop {r4, pc}
    .space 3000
2:  bl 1b
func leaf
    bx lr
endfunc
