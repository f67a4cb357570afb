/*
 * Clang outlines shared code in three ways: a call with LR kept in a register, a tail that holds
 * the caller's epilogue, and a thunk that ends in the caller's call.
 *
 * [boot]
 *   Reset_Handler 6
 *     keeps_link 4
 *       OUTLINED_FUNCTION_0 2
 *     has_frame 4
 *       OUTLINED_FUNCTION_1 2
 *       OUTLINED_FUNCTION_2 2
 *         leaf 1
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    bl keeps_link
    bl has_frame
    bl leaf
    exit
func keeps_link
    mov r3, lr
    bl OUTLINED_FUNCTION_0
    mov lr, r3
    bx lr
func has_frame
    push {r4, lr}
    sub sp, #16
    bl OUTLINED_FUNCTION_2
    b OUTLINED_FUNCTION_1
func OUTLINED_FUNCTION_0
    nop
    bx lr
func OUTLINED_FUNCTION_1
    add sp, #16
    pop {r4, pc}
func OUTLINED_FUNCTION_2
    nop
    b leaf
func leaf
    bx lr
endfunc
