/*
 * Aliases take the strong name. A function of size 0 reaches to the next symbol. An inner function
 * takes its part of an outer one. A label past a function's size, and code with no symbol at all,
 * get rows of their own.
 *
 * [boot]
 *   Reset_Handler 10
 *     strong 2 x2
 *     sizeless 2
 *     outer 3
 *       inner 2
 *     short 1
 *       beyond 2
 *     0x00001000 2 x2
 */
#include "scenario.inc"

func Reset_Handler
    bl a_weak
    bl strong
    bl sizeless
    bl outer
    bl short
    bl .Lnameless
    bl .Lnameless
    exit
func strong
    bx lr
endfunc
    .weak a_weak
    .thumb_set a_weak, strong

function sizeless
    nop
    bx lr

function outer
    nop
function inner
    nop
    nop
end inner
    nop
    bx lr
end outer

func short
    nop
endfunc
beyond:
    nop
    bx lr
func unused
    bx lr
endfunc

    .org 0x1000 - 128
.Lnameless:
    bx lr
