/* Every untidy kind of symbol. Each `nop` is two bytes; test_functions.c has the expected map. */
#include "asm.inc"

#ifdef __riscv
#define Reset_Handler _start
    .section .text.init.enter, "ax"
#else
    .text
#endif

    .global __text_start
__text_start:
function Reset_Handler
    nop
inside:
    nop
end Reset_Handler

beyond:
    nop
    nop
    nop

function unsized
    nop
    nop
loop:
    nop

function outer
    nop
function inner
    nop
    nop
end inner
    nop
function late_entry
    nop
end outer

    .weak a_weak
    .type a_weak, %function
a_weak:
function __strong
function strong
    nop
end a_weak
end __strong
end strong

    nop

function before_table
    nop
    .type table, %object
table:
    .short 1, 2
end table

function last
    nop
end last
pool:
    .short 3, 4
    .global _etext
_etext:
    nop
