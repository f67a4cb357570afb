/*
 * A call costs its own instructions and its callees', but not a handler's. Each level of a
 * recursion is a call, a tail call lasts to the common return, and an open call has no cost yet.
 *
 * at loops: raise 15
 * [boot]
 *   Reset_Handler 9
 *     work 17 x3
 *     forwards 1
 *       recurses 5
 *         recurses 4
 *     never_ends 3
 * [SysTick]
 *   SysTick_Handler 2
 *
 * = cost work: 3 calls, 3 to 9, 17 in all, worst ended at 20
 * = cost forwards: 1 calls, 10 to 10, 10 in all, worst ended at 37
 * = cost recurses: 2 calls, 4 to 9, 13 in all, worst ended at 37
 * = cost SysTick_Handler: 1 calls, 2 to 2, 2 in all, worst ended at 5
 * = cost never_ends: 0 calls, 0 to 0, 0 in all, worst ended at 0
 */
#include "scenario.inc"

func Reset_Handler
    movs r0, #2
    bl work
    movs r0, #4
    bl work
    movs r0, #1
    bl work
    movs r0, #2
    bl forwards
    bl never_ends
func work
    subs r0, #1
loops:
    bne work
    bx lr
func forwards
    b recurses
func recurses
    push {r4, lr}
    subs r0, #1
    beq 1f
    bl recurses
1:  pop {r4, pc}
func never_ends
    exit
func SysTick_Handler
    nop
    bx lr
endfunc
