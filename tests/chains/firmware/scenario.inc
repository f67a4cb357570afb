/* For scenarios in assembly. `exit` is 3 instructions, and 5 on RV32. */
#include "asm.inc"

/* Starts a function, and ends the one before. */
.macro func name
    endfunc
    .purgem endfunc
    .macro endfunc
#ifndef __riscv
    .ltorg
#endif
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
#define STACK(n) (RAM + 0x8000 + 0x400 * (n))

    .text
#ifdef __riscv
#define RAM 0x80408000

/* Exceptions and the timer go to on_trap. Interrupt 2 returns at once, like the NMI below. */
    .option arch, +zicsr
    .option push
    .option norvc
    .balign 64
func vectors
    j on_trap
    nop
    mret
    .fill 4, 4, 0
    j on_trap
endfunc
    .option pop
#else
#define RAM 0x20008000

func NMI_Handler
    bx lr
endfunc
#endif
