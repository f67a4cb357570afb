/*
 * BLXNS calls and BXNS returns, and a gateway veneer shows like any other. The targets are odd,
 * since Unicorn runs non-secure code only with help from the host.
 *
 * [boot]
 *   Reset_Handler 5
 *     gateway 2
 *       secure_service 5
 *         callback 1
 *     callback 1
 */
#include "scenario.inc"

func Reset_Handler
    bl gateway
    bl callback
    exit
func gateway
    sg
    b.w secure_service
func secure_service
    push {r4, lr}
    ldr r0, =callback
    blxns r0
    pop {r4, lr}
    bxns lr
func callback
    bx lr
endfunc
