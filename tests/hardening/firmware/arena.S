/* Room for random code: functions of odd sizes, with gaps and a label between them. */
#include "asm.inc"

.macro part
function part_\@
    .space 2 + 2 * (\@ * 7 % 23)
end part_\@
    .space 2 * (\@ % 3)
.endm

#ifdef __riscv
    .section .text.init.enter, "ax"
function _start
#else
    .text
function Reset_Handler
#endif
arena:
    nop
    .rept 64
    part
    .endr
label:
    .space 600
arena_end:
    .space 4
