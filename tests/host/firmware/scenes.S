/* Short programs that end at a breakpoint. The comments count instructions. */
#include "asm.inc"

.macro label name
    .global \name
\name:
.endm

    .text
function Reset_Handler /* 3 */
    movs r0, #0
    bl outer
    bkpt 0
end Reset_Handler

function outer /* 5 */
    push {lr}
    bl inner
label between_calls
    adds r0, #1
    bl inner
    pop {pc}
end outer

function inner /* 4 */
    push {lr}
    adds r0, #1
label inside_inner
    bl leaf
    pop {pc}
end inner

function leaf /* 3 */
    adds r0, #1
label inside_leaf
    adds r0, #1
    bx lr
end leaf

function it_block /* 9, all of two bytes but the call */
    movs r0, #0
    cmp r0, #0
    itete eq
    addeq r0, #1
    addne r0, #2
    addeq r0, #4
    addne r0, #8
    bl leaf
    bkpt 0
end it_block

function failing_slots /* 6 */
    movs r0, #1
    itt eq
    svceq 0
    moveq r0, #2
    nop
    bkpt 0
end failing_slots

function supervisor_calls /* 6 */
    movs r0, #0
    svc 0
    adds r0, #1
    svc 0
    bl leaf
    bkpt 0
end supervisor_calls

function SVC_Handler /* 3 */
    push {lr}
label inside_handler
    bl leaf
    pop {pc}
end SVC_Handler

function straight /* 2,002 */
    .rept 1000
    adds r0, #1
    add.w r0, r0, #1
    .endr
    bl leaf
    bkpt 0
end straight

function all_calls /* 6 */
    bl leaf
    ldr r1, =leaf
    blx r1
    bl jump_to_leaf
    bl outer
    bkpt 0
    .ltorg
end all_calls

function jump_to_leaf /* 2 */
    movs r0, #0
    b.w leaf
end jump_to_leaf

function faulting /* 2 */
    bl device_access
    bkpt 0
end faulting

function device_access /* 7 */
    mov.w r1, #0x40000000
    mov r2, sp
    ldr.w r3, [r2, #-4]
    adds r3, #1
label the_fault
    ldr r0, [r1]
    adds r3, #1
    bx lr
end device_access

function trap_then_fault /* 3 */
    svc 0
    bl device_access
    bkpt 0
end trap_then_fault

function loop /* 2 + 3 a pass, for r4 passes */
    movs r0, #0
label loop_head
    bl leaf
    subs r4, #1
    bne loop_head
    bkpt 0
end loop

function tight_loop /* 2 + 2 a pass, for r4 passes */
    movs r0, #0
label tight_loop_head
    subs r4, #1
    bne tight_loop_head
    bkpt 0
end tight_loop

function rewriting /* 10 */
    bl rewritten
    bl rewritten
    ldr r1, =the_rewritten_word
    ldr r2, =0x30013001 /* two narrow adds */
    str r2, [r1]
    isb
    bl rewritten
    bl rewritten
    nop
    bkpt 0
    .ltorg
end rewriting

    .balign 1024
function rewritten /* 2, and then 3 */
label the_rewritten_word
    add.w r0, r0, #1
    bx lr
end rewritten

function calling_elsewhere /* 4 */
    ldr r0, =0x200001
    ldr r1, =leaf
    blx r0
    bkpt 0
    .ltorg
end calling_elsewhere

/* Long enough to be timed, with a device that the host makes slow. */
function timed
    bl computing
    bl polling
    subs r4, #1
    bne timed
    bkpt 0
end timed

function computing
    mov.w r1, #0x40000000
    ldr r2, =60000
1:  subs r2, #1
    bne 1b
    bx lr
    .ltorg
end computing

function polling
    ldr r0, [r1]
    bx lr
end polling

function every_hook /* 1 + 10 a pass, for r4 passes, with a cell at r5 and devices at r6 and r7 */
    ldr r1, [r5]
    ldr r2, [r6]
    adds r1, r2
    str r1, [r5]
    ldr r3, [r7]
    svc 0
    .inst.w 0xea518102 /* csel, which Unicorn lacks */
    bl leaf
    subs r4, #1
    bne every_hook
    bkpt 0
end every_hook

function sleeping /* 3 */
    wfi
label after_sleep
    nop
    bkpt 0
end sleeping

function masking /* 6, of which 3 are masked */
    nop
    cpsid i
    nop
    nop
    cpsie i
    bkpt 0
end masking

function masking_by_register /* 4 */
    movs r0, #1
    msr primask, r0
    nop
    bkpt 0
end masking_by_register

/* The host may take an exception at the vector instruction, which Unicorn lacks. */
function vector_loop /* 2, up to there */
    movs r0, #0
    mov lr, r4
label vector_loop_head
    .inst.w 0xef220844 /* vadd.i32 q0, q1, q2 */
    .inst.w 0xf00fc005 /* le lr, vector_loop_head */
    bkpt 0
end vector_loop

/* For r4 passes, adds 1 to r1 in every second one, and to r0 in all but the last. */
function guarded_loop /* 1 + 8 a pass, and 1 more when it adds to r1 */
    lsls r2, r4, #31
    ite eq
    addeq r1, #1
    bne 1f
    nop
1:  subs r4, #1
    itt ne
    addne r0, #1
    bne guarded_loop
    bkpt 0
end guarded_loop
