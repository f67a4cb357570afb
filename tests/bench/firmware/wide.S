/* A profile of any size: FUNCTIONS functions, which each call the same eleven leaves. */
#include "asm.inc"

#define FRAMES 4

    .text
.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
function leaf_\n
    adds r0, #\n
    bx lr
end leaf_\n
.endr

.macro step
    .subsection 1
function step_\@
    push {r4, lr}
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
    bl leaf_\n
    .endr
    pop {r4, pc}
end step_\@
    .subsection 0
    bl step_\@
.endm

function run_frame
    push {r4, lr}
    .rept FUNCTIONS
    step
    .endr
    pop {r4, pc}
end run_frame

function main
    push {r4, lr}
    movs r4, #FRAMES
1:  bl run_frame
    subs r4, #1
    bne 1b
    movs r0, #0
    pop {r4, pc}
end main
