/*
 * A Thumb-1 function with arguments on the stack returns through a low register, here to itself.
 *
 * [boot]
 *   Reset_Handler 5
 *     variadic 18 x2
 *       variadic 18 x2
 *         variadic 16 x2
 *           leaf 2 x2
 *         leaf 2 x2
 *       leaf 2 x2
 */
#include "scenario.inc"

func Reset_Handler
    bl variadic
    bl variadic
    exit
func variadic
    push {r3, lr}
    adds r4, #1
    cmp r4, #3
    beq 1f
    bl variadic
1:  bl leaf
    subs r4, #1
    pop {r2, r3}
    mov pc, r3
func leaf
    bx lr
endfunc
