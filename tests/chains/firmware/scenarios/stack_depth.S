/*
 * A leaf's frame counts, and so does one of a size that only the core knows. A handler's depth is
 * its own, from its first instruction.
 *
 * at deep: raise 15
 * [boot]
 *   Reset_Handler 6
 *     wide 3
 *     variable 7
 *       leaf 4
 * [SysTick]
 *   SysTick_Handler 4
 *
 * = stack boot: 348 in leaf < variable < Reset_Handler
 * = stack SysTick: 48 in SysTick_Handler
 */
#include "scenario.inc"

func Reset_Handler
    push {r4, lr}
    bl wide
    bl variable
    exit
func wide
    sub sp, #320
    add sp, #320
    bx lr
func variable
    push {r7, lr}
    mov r7, sp
    mov r0, #300
    sub sp, sp, r0
    bl leaf
    mov sp, r7
    pop {r7, pc}
func leaf
    push {r4-r6, lr}
    sub sp, #16
deep:
    add sp, #16
    pop {r4-r6, pc}
func SysTick_Handler
    push {r4, lr}
    sub sp, #40
    add sp, #40
    pop {r4, pc}
endfunc
