/*
 * Traps are named after their cause. One comes between a call and its target, and an ECALL's
 * handler is entered again before it has returned.
 *
 * at leaf: raise 7
 * [boot]
 *   _start 9
 *     leaf 1
 * [TimerInterrupt]
 *   vectors 1
 *     on_trap 3
 * [Ecall] x2
 *   vectors 2 x2
 *     on_trap 20 x2
 */
#include "scenario.inc"

func _start
    jal leaf
    li a0, 1
    ecall
    nop
    exit
func leaf
    ret
func on_trap
    csrr t1, mcause
    bltz t1, 2f
    csrr t1, mepc
    beqz a0, 1f
    mv s1, t1
    csrr s2, mstatus
    li a0, 0
    ecall
    csrw mstatus, s2
    mv t1, s1
1:  addi t1, t1, 4
    csrw mepc, t1
2:  mret
endfunc
