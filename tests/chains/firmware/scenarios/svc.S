/*
 * SVC counts for its caller. The handler may return elsewhere: past an inline argument, and to the
 * caller's caller.
 *
 * [boot]
 *   Reset_Handler 7
 *     plain 3
 *     skips 3
 *     never_resumes 2
 *     leaf 1
 * [SVCall] x3
 *   SVC_Handler 15 x3
 */
#include "scenario.inc"

func Reset_Handler
    bl plain
    bl skips
    bl never_resumes
    bl leaf
    exit
func plain
    movs r0, #0
    svc 0
    bx lr
func skips
    adr r0, 1f
    svc 0
    udf 0
    .balign 4
1:  bx lr
func never_resumes
    mov r0, lr
    svc 0
    udf 0
func leaf
    bx lr
func SVC_Handler
    cmp r0, #0
    itt ne
    bicne r0, #1
    strne r0, [sp, #24]
    bx lr
endfunc
