/* An ecall, an ecall within it, and a vectored interrupt taken just after a call. */
#include "asm.inc"
    .option arch, +zicsr
#define MSIP 0x02000000

function _start
    la sp, __stack
    la t0, vectors + 1
    csrw mtvec, t0
    csrsi mie, 8
    csrsi mstatus, 8
    li a0, 1
    ecall
    li s0, MSIP
    li t0, 1
    sw t0, 0(s0)
    call leaf
    exit
end _start

function leaf
    ret
end leaf

    .balign 64
    .option push
    .option norvc
function vectors
    j on_ecall
    nop
    nop
    j on_software
end vectors
    .option pop

function on_ecall
    addi sp, sp, -16
    csrr t0, mepc
    sw t0, 0(sp)
    beqz a0, 1f
    li a0, 0
    ecall
1:  lw t0, 0(sp)
    addi t0, t0, 4
    csrw mepc, t0
    li t0, 0x1880
    csrs mstatus, t0
    addi sp, sp, 16
    mret
end on_ecall

function on_software
    sw zero, 0(s0)
    mret
end on_software
