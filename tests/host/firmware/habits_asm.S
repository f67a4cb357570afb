/* The code that the board's hooks act on. Unicorn has none of the Armv8.1-M instructions. */
#include "asm.inc"
    .arch armv8.1-m.main
    .arch_extension mve

    .data
    .global seed
seed: .word 1

    .text
.macro store name, address
function \name
    ldr r0, =\address
    movs r1, #1
    str r1, [r0]
.endm

store pend_switch, 0xe000ed04
    isb
    bx lr
    .ltorg
end pend_switch

store pend_switch_in_passing, 0xe000ed04
    adds r1, #1
    str.w r1, [r0]
    bx lr
    .ltorg
end pend_switch_in_passing

store reset_system, 0xe000ed0c
    wfi
    bx lr
    .ltorg
end reset_system

store touch_guarded, 0xe000ed08
    adds r1, #1
    bx lr
    .ltorg
end touch_guarded

function select_twice
    csel r0, r1, r2, eq
    adds r0, #1
    csel r0, r1, r2, ne
    bx lr
end select_twice

function vector_run
    movs r0, #0
    .rept 3
    vadd.i32 q0, q1, q2
    .endr
    bx lr
end vector_run

function vector_loop
    push {lr}
    dls lr, r0
1:  adds r1, #1
    vadd.i32 q0, q1, q2
    vadd.i32 q0, q1, q2
    le lr, 1b
    pop {pc}
end vector_loop

/* The board can carry out all of a pass in one go, and PC then ends where it began. */
function vector_loop_alone
    push {lr}
    dls lr, r0
1:  vadd.i32 q0, q1, q2
    vadd.i32 q0, q1, q2
    le lr, 1b
    pop {pc}
end vector_loop_alone

function divide
    adds r0, #1
    .global the_divide
the_divide:
    udiv r0, r0, r1
    adds r0, #1
    bx lr
end divide

function replaced
    movs r0, #1
    adds r0, #1
    bx lr
end replaced

function replaced_with_frame
    push {r4, lr}
    bl replaced
    pop {r4, pc}
end replaced_with_frame

function jump_to_replaced
    movs r0, #0
    b.w replaced
end jump_to_replaced

function call_nonsecure
    push {r4, lr}
    ldr r0, =0x00200000
    ldr r1, =gateway
    .global the_blxns
the_blxns:
    blxns r0
    pop {r4, pc}
    .ltorg
end call_nonsecure

function gateway
    sg
    b.w vector_run
end gateway

function conditional
    cmp r0, #1
    itete eq
    addeq r1, #1
    addne r1, #2
    addeq.w r1, r1, #3
    addne r1, #4
    itt lo
    addlo r1, #1
    bxlo lr
    bx lr
end conditional

    .balign 1024
    .space 1024 - 8
function across_a_page
    cmp r0, #1
    itete eq
    addeq r1, #1
    addne r1, #2
    addeq r1, #3
    addne r1, #4
    bx lr
end across_a_page

function PendSV_Handler
    cpsid i
    mrs r0, psp
    tst lr, #4
    it ne
    stmdbne r0!, {r4-r11}
    bl next_thread
    ldmia r0!, {r4-r11}
    msr psp, r0
    mvn lr, #2
    cpsie i
    bx lr
end PendSV_Handler
