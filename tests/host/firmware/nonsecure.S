/* A second image, which runs at any address. It is given a secure function in r1. */
#include "asm.inc"

    .text
function Reset_Handler_NS
    push {r4, lr}
    mov r4, r1
    bl nonsecure_leaf
    blx r4
    pop {r4, pc}
end Reset_Handler_NS

function nonsecure_leaf
    adds r0, #1
    bx lr
end nonsecure_leaf
