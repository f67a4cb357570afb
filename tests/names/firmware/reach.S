/* Functions that are first called in no order of their addresses. Each says what it runs in all. */
#include "asm.inc"

    .text
/* 2. It has no size. */
function lowest
    movs r0, #0
    bx lr

/* 8 */
function main
    push {r4, lr}
    bl distant
    bl near
    bl lowest
    ldr r0, =pointed_at
    blx r0
    bl near
    pop {r4, pc}
    .ltorg
end main

/* 2 calls of 22 */
function near
    movs r0, #10
1:  subs r0, #1
    bne 1b
    bx lr
end near

/* 3 */
function pointed_at
    nop
    nop
    bx lr
end pointed_at

    .fill 2048, 2, 0

/* 4 */
function distant
    push {r4, lr}
#if !defined(FAR_JUMP)
    b 1f
#elif __ARM_ARCH == 6
    bl 1f
    .fill 2048, 2, 0
#else
    pop {r4, lr}
    b.w 2f
    .fill 2048, 2, 0
2:  bx lr
#endif
1:  nop
    pop {r4, pc}
end distant

/* 4 */
function Reset_Handler
    bl main
    exit
end Reset_Handler
