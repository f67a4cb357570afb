/* Two threads share `work`, and yield to each other in a trap. s0 and s1 hold the other one. */
#include "asm.inc"
    .option arch, +zicsr

function _start
    la sp, __stack
    la t0, switch
    csrw mtvec, t0
    addi s0, sp, -1024
    la s1, second
    call work
    call work
    exit
end _start

function second
1:  call work
    j 1b
end second

function work
    addi sp, sp, -16
    sw ra, 12(sp)
    ecall
    lw ra, 12(sp)
    addi sp, sp, 16
    ret
end work

    .balign 4
function switch
    csrrw s1, mepc, s1
    addi s1, s1, 4
    mv t0, sp
    mv sp, s0
    mv s0, t0
    mret
end switch
