/*
 * A trap handler swaps SP and mepc, for two threads with one entry function. The first is started
 * by writing SP and returning.
 *
 * at leaf: raise 7
 * at second_waits: raise 7
 * with only leaf
 * [worker] x2
 *   worker
 *     leaf x2
 * [worker#2]
 *   worker
 *     deeper
 *       leaf
 */
#include "scenario.inc"

func _start
    li s2, STACK(2)
    la s3, worker
    li s4, 0
    jal launch
func launch
    addi sp, sp, -16
    la ra, worker
    li sp, STACK(1)
    ret
func worker
    addi sp, sp, -16
    bnez s4, 1f
    li s4, 1
    jal leaf
    jal leaf
    exit
1:  jal deeper
func deeper
    jal leaf
second_waits:
    j .
func leaf
    ret
func on_trap
    mv t1, sp
    mv sp, s2
    mv s2, t1
    csrrw s3, mepc, s3
    mv t1, ra
    mv ra, s5
    mv s5, t1
    mret
endfunc
