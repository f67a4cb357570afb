/*
 * The linker's veneer to far code shows between the caller and the callee.
 *
 * [boot]
 *   Reset_Handler 9
 *     leaf 1
 *     __far_veneer 2 x2
 *       far 2 x2
 */
#include "scenario.inc"

func Reset_Handler
    ldr r0, =__ramfunc_start
    ldr r1, =0x4770 /* bx lr */
    strh r1, [r0]
    bl far
    bl far
    bl leaf
    exit
func leaf
    bx lr
endfunc

    .section .ramfunc, "ax", %progbits
func far
    bx lr
endfunc
