/* Forms that a C library lacks. They are only decoded, never run. */
#include "asm.inc"
    .option arch, +zicsr, +zifencei

function _start
    jal t0, _start
    jr t0
    jalr t0, 8(a0)
    jr 8(t1)
    ecall
    ebreak
    mret
    wfi
    fence
    fence.i
    csrrw sp, mscratch, sp
    csrsi mstatus, 8
    amoadd.w a0, a1, (a2)
    unimp
    .option norvc
    unimp
    ebreak
    ret
    addi sp, sp, -2048
end _start
