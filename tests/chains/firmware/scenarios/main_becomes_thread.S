/*
 * A function moves its caller to PSP, as in many small kernels. The boot thread goes on there, and
 * is switched like any other.
 *
 * at first_waits: raise 14
 * at second_waits: raise 14
 * [boot] x2
 *   Reset_Handler 7
 *     main 3
 *       use_psp 5
 *       first 5
 *         leaf 1
 * [PendSV] x2
 *   PendSV_Handler 8 x2
 * [second]
 *   second 1
 *     leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    ldr sp, =STACK(0)
    ldr r4, =STACK(2) - 32
    ldr r0, =second
    str r0, [r4, #24]
    ldr r0, =0x01000000
    str r0, [r4, #28]
    bl main
func main
    push {r4, lr}
    bl use_psp
    bl first
func use_psp
    ldr r0, =STACK(1)
    msr psp, r0
    movs r0, #2
    msr control, r0
    bx lr
func first
    push {r4, lr}
first_waits:
    bl leaf
    exit
func PendSV_Handler
    mrs r0, psp
    msr psp, r4
    mov r4, r0
    bx lr
func second
    bl leaf
second_waits:
    b .
func leaf
    bx lr
endfunc
