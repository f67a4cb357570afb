/*
 * Without symbols, the targets of calls, far tail calls and exceptions become functions.
 *
 * with symbols none
 * at in_leaf: raise 15
 * [boot]
 *   0x00000100 7
 *     0x00000200 6 x2
 *       0x00000400 4 x2
 *     0x00000300 1
 *       0x00000600 1
 * [SysTick]
 *   0x00000500 1
 */
#include "scenario.inc"

#define AT(address) .org address - 128 /* the vector table comes first */

endfunc
    AT(0x100)
func Reset_Handler
    bl calls
    ldr r0, =calls
    blx r0
    bl jumps
    exit
endfunc
    AT(0x200)
func calls
    push {r4, lr}
    bl leaf
    pop {r4, pc}
endfunc
    AT(0x300)
func jumps
    b.w only_jumped_to
endfunc
    AT(0x400)
func leaf
    nop
in_leaf:
    bx lr
endfunc
    AT(0x500)
func SysTick_Handler
    bx lr
endfunc
    AT(0x600)
func only_jumped_to
    bx lr
endfunc
