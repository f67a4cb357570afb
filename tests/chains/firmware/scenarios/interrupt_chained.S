/*
 * Handlers follow each other with no instruction between them, and one follows itself.
 *
 * at start: raise 15
 * at return: raise 14
 * at return: raise 14
 * at return: raise 15
 * [boot]
 *   Reset_Handler 4
 *     work 2
 * [SysTick] x2
 *   SysTick_Handler 4 x2
 * [PendSV] x2
 *   PendSV_Handler 4 x2
 *
 * = longest PendSV: 2
 */
#include "scenario.inc"

func Reset_Handler
    bl work
    exit
func work
    nop
start:
    bx lr
func SysTick_Handler
    nop
    bx lr
func PendSV_Handler
    push {r4, lr}
    pop {r4, pc}
endfunc
