/* Every way to call and to return. */
#include "asm.inc"

function _start
    la sp, __stack
    call near
    .option push
    .option norelax
    call far_form
    .option pop
    jal t0, millicode
    addi sp, sp, 16
    la a0, near
    jalr a0
    li a0, 3
    call recurse
    exit
end _start

function near
    ret
end near

function far_form
    .option push
    .option norelax
    tail through_register
    .option pop
end far_form

function through_register
    la t1, near
    jr t1
end through_register

function millicode
    addi sp, sp, -16
    jr t0
end millicode

function recurse
    addi sp, sp, -16
    sw ra, 12(sp)
    addi a0, a0, -1
    beqz a0, 1f
    call recurse
1:  lw ra, 12(sp)
    addi sp, sp, 16
    ret
end recurse
