/*
 * Start-up code moves to PSP and then calls through a register, as newlib's and ChibiOS's do.
 *
 * [boot]
 *   Reset_Handler 10
 *     init 1
 *     main 3
 */
#include "scenario.inc"

func Reset_Handler
    ldr r0, =STACK(2)
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
    ldr r0, =init
    blx r0
    nop
    ldr r0, =main
    bx r0
func init
    bx lr
func main
    exit
endfunc
