/*
 * A cold part is entered with its function's frame, and jumps back or returns for it.
 *
 * [boot]
 *   Reset_Handler 5
 *     hot 11
 *       hot.cold 5 x3
 *         leaf 2 x2
 *       leaf 2 x2
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    bl hot
    bl leaf
    exit
func hot
    push {r4, lr}
    movs r4, #2
1:  b.w hot.cold
2:  bl leaf
    subs r4, #1
    bne 1b
    b.w 3f
func hot.cold
    bl leaf
    b.w 2b
3:  pop {r4, pc}
func leaf
    bx lr
endfunc
