/*
 * All that runs below an idle function is idle, but not a handler that interrupts it.
 *
 * with idle ^nap$
 * at napping: raise 15
 * [boot]
 *   Reset_Handler 7
 *     nap 6 x2 idle 6
 *       leaf 2 x2 idle 2
 *     napkin 1
 *       leaf 1
 *     idle 1
 * [SysTick]
 *   SysTick_Handler 1
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    bl nap
    bl napkin
    bl nap
    bl idle
    exit
func nap
    push {r4, lr}
napping:
    bl leaf
    pop {r4, pc}
func napkin
    b leaf
func idle /* Zephyr's name, but this is not Zephyr */
    bx lr
func SysTick_Handler
    b leaf
func leaf
    bx lr
endfunc
