/*
 * A frame too large for one instruction is made and released through a register, with no branch
 * between.
 *
 * [boot]
 *   _start 6
 *     leaf 8
 *
 * = stack boot: 5000 in leaf < _start
 */
#include "scenario.inc"

func _start
    jal leaf
    exit
func leaf
    li t1, 5000
    sub sp, sp, t1
    sw zero, 0(sp)
    li t1, 5000
    add sp, sp, t1
    ret
func on_trap
    mret
endfunc
