/*
 * An interrupt comes between a call, a tail call or a return and its target's first instruction.
 *
 * at direct: raise 15
 * at indirect: raise 15
 * at tail: raise 15
 * at returned: raise 15
 * [boot]
 *   Reset_Handler 6
 *     direct 1
 *     indirect 2
 *       tail 1
 * [SysTick] x4
 *   SysTick_Handler 4 x4
 */
#include "scenario.inc"

func Reset_Handler
    bl direct
    ldr r0, =indirect
    blx r0
returned:
    exit
func direct
    bx lr
func indirect
    ldr r0, =tail
    bx r0
func tail
    bx lr
func SysTick_Handler
    bx lr
endfunc
