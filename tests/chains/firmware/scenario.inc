/* For scenarios in assembly. `exit` is 3 instructions. */
#include "asm.inc"

/* Starts a function, and ends the one before. */
.macro func name
    endfunc
    .purgem endfunc
    .macro endfunc
    .ltorg
    end \name
    .purgem endfunc
    .macro endfunc
    .endm
    .endm
    function \name
.endm

.macro endfunc
.endm

/* The top of the Nth thread stack. */
#define STACK(n) (0x20010000 + 0x400 * (n))

/* Somewhere for variables. */
#define RAM 0x20008000

    .text
func NMI_Handler
    bx lr
endfunc
