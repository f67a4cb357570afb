/*
 * As in libgcc's soft float: a call into the middle of another function, which may return for its
 * caller; and a subroutine without a symbol.
 *
 * [boot]
 *   Reset_Handler 9
 *     divide 5 x2
 *       multiply 4 x2
 *     with_subroutine 6
 *       leaf 1
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    movs r0, #0
    bl divide
    movs r0, #1
    bl divide
    bl with_subroutine
    bl leaf
    exit
func divide
    push {r4, lr}
    bl 1f
    pop {r4, pc}
func multiply
    push {r4, lr}
1:  cbz r0, 2f
    bx lr
2:  pop {r4, pc}
func with_subroutine
    push {r4, lr}
    bl 1f
    bl leaf
    pop {r4, pc}
1:  nop
    bx lr
func leaf
    bx lr
endfunc
