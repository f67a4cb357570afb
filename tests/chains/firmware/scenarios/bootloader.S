/*
 * A bootloader sets MSP and calls the application's reset handler, which starts a new boot chain.
 *
 * [boot] x2
 *   Reset_Handler 2
 *     start_application 5
 *   application_reset 5
 *     leaf 1
 *
 * = stack boot: 16 in start_application < Reset_Handler
 */
#include "scenario.inc"

func Reset_Handler
    push {r4, lr}
    bl start_application
func start_application
    push {r4, lr}
    ldr r0, =STACK(1)
    msr msp, r0
    ldr r1, =application_reset
    blx r1
    nop
func application_reset
    push {r4, lr}
    bl leaf
    exit
func leaf
    bx lr
endfunc
