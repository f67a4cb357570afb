/*
 * A bootloader that runs on PSP sets MSP, goes over to it, and calls the application.
 *
 * [boot] x2
 *   Reset_Handler 6
 *     start_application 8
 *   application_reset 4
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    ldr r0, =STACK(2)
    msr psp, r0
    movs r0, #2
    msr control, r0
    isb
    bl start_application
func start_application
    push {r4, lr}
    ldr r0, =STACK(1)
    msr msp, r0
    movs r0, #0
    msr control, r0
    isb
    ldr r1, =application_reset
    blx r1
    nop
func application_reset
    bl leaf
    exit
func leaf
    bx lr
endfunc
