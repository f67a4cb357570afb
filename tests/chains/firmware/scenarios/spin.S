/*
 * A loop that only an interrupt can end is idle, from its first jump back to its last.
 *
 * at poll: pass 5
 * at poll: raise 15
 * at sleeps: pass 3
 * at woken: sleep 700
 * at sleeps: raise 16
 * [boot]
 *   Reset_Handler 2
 *     wait_for_flag 20 idle 12
 *     wait_for_ever 6 idle 4
 * [SysTick]
 *   SysTick_Handler 2
 * [IRQ 0]
 *   IRQ0_Handler 3
 *
 * = sleep: 700
 */
#include "scenario.inc"

func Reset_Handler
    bl wait_for_flag
    bl wait_for_ever
func wait_for_flag
    ldr r1, =RAM
poll:
    ldr r0, [r1]
    cmp r0, #0
    beq poll
    bx lr
func wait_for_ever
sleeps:
    wfi
woken:
    b sleeps
func SysTick_Handler
    str r1, [r1]
    bx lr
func IRQ0_Handler
    exit
endfunc
