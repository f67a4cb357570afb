/*
 * Firmware restarts itself by a jump to its reset handler.
 *
 * [boot] x2
 *   Reset_Handler 5 x2
 *     main 8 x2
 */
#include "scenario.inc"

func Reset_Handler
    bl main
    exit
func main
    cbnz r5, 1f
    movs r5, #1
    movs r0, #0
    ldm r0, {r0, r1}
    mov sp, r0
    bx r1
1:  bx lr
endfunc
