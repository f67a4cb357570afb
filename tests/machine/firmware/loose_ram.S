/* Its first instruction sets SP, and its variable lies in no segment; see loose_ram.ld. */
#include "asm.inc"

    .section .isr_vector, "a", %progbits
    .word 0x20010000, Reset_Handler

    .bss
variable:
    .space 4

    .text
function Reset_Handler
    ldr sp, =0x2000ffff
    ldr r0, =variable
    str sp, [r0]
    ldr r1, [r0]
    lsls r1, #30
    beq 1f
    udf 0
1:  exit
end Reset_Handler
