/* Assembly for the start of RAM, between two sections that the linker discards. */
#include "asm.inc"

.macro filler name, count
    .section .text.\name, "ax", %progbits
#ifdef TYPED
function \name
#endif
    .rept \count
    adds r1, #1
    .endr
#ifdef TYPED
end \name
#endif
.endm

filler before, 40

    .section .ramfunc, "ax", %progbits
    .global in_ram
#ifdef TYPED
function in_ram
#else
in_ram:
#endif
    adds r0, #1
    adds r0, #2
    adds r0, #3
    bx lr
#ifdef TYPED
end in_ram
#endif

filler after, 2

    .text
function Reset_Handler
    ldr r0, =in_ram
    exit
end Reset_Handler
