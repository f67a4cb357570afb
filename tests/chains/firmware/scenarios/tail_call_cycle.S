/*
 * A cycle of tail calls does not deepen the chain. Each entry is a call.
 *
 * [boot]
 *   Reset_Handler 6
 *     ping 300 x100
 *       pong 101 x100
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    movs r0, #100
    bl ping
    bl leaf
    exit
func ping
    ldr r3, =pong
    subs r0, #1
    bx r3
func pong
    bne ping
    bx lr
func leaf
    bx lr
endfunc
