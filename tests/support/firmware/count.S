/* 1 + 10 * 2 instructions, then the exit. */
#include "asm.inc"

#ifdef __riscv
    .section .text.init.enter, "ax"
function _start
    li a2, 10
1:  addi a2, a2, -1
    bnez a2, 1b
    exit
end _start
#else
    .text
function Reset_Handler
    movs r2, #10
1:  subs r2, #1
    bne 1b
    exit
end Reset_Handler
#endif
