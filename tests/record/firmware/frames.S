/*
 * FRAMES passes of a loop, in which pass 6 also calls `slow`.
 *
 * Three instructions come before the first entry to `step`. From one to the next there are 13:
 * 5 in step, 2 in leaf, 1 in done and 5 in the loop. `done` is entered after 8 of them.
 * Pass 6 has 4 + 5 * SLOW_CALLS more: 1 in step, 3 + 3 * SLOW_CALLS in slow, and the rest in leaf.
 */
#include "asm.inc"

function Reset_Handler
    movs r4, #0
    ldr r5, =FRAMES
1:  bl step
    bl done
    adds r4, #1
    cmp r4, r5
    blo 1b
    exit
end Reset_Handler

function step
    push {r4, lr}
    bl leaf
    cmp r4, #6
    bne 1f
    bl slow
1:  pop {r4, pc}
end step

function done
    bx lr
end done

function slow
    push {r4, lr}
    ldr r4, =SLOW_CALLS
1:  bl leaf
    subs r4, #1
    bne 1b
    pop {r4, pc}
    .ltorg
end slow

function leaf
    nop
    bx lr
end leaf
