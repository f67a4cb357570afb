/*
 * Start-up code that chooses its own stack, and later moves to PSP, is still the boot thread.
 *
 * [boot]
 *   Reset_Handler 9
 *     init 2
 *     main 8
 *       leaf 2
 *
 * = stack boot: 24 in leaf < main < Reset_Handler
 */
#include "scenario.inc"

func Reset_Handler
    ldr sp, =STACK(1)
    ldr r0, =init
    blx r0
    ldr r0, =STACK(2)
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
    bl main
func init
    push {r4, lr}
    pop {r4, pc}
func main
    push {r4, lr}
    nop
    nop
    nop
    bl leaf
    exit
func leaf
    push {r4-r6, lr}
    pop {r4-r6, pc}
endfunc
