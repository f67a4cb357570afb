/*
 * A reset ends every call and handler, and the boot chain starts again.
 *
 * at waits: raise 15
 * at in_handler: reset
 * [boot] x2
 *   Reset_Handler 7 x2
 *     main 6 x2
 * [SysTick]
 *   SysTick_Handler 1
 */
#include "scenario.inc"

func Reset_Handler
    push {r4, lr}
    bl main
    exit
func main
    push {r4, lr}
    cbnz r5, 1f
    movs r5, #1
waits:
    b .
1:  pop {r4, pc}
func SysTick_Handler
    nop
in_handler:
    b .
endfunc
