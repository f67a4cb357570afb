/*
 * A longjmp lands in the middle of a recursion.
 *
 * with only mark
 * [boot]
 *   _start
 *     descend
 *       descend
 *         mark
 *       mark
 */
#include "scenario.inc"

func _start
    li s1, 0
    jal descend
    exit
func descend
    addi sp, sp, -16
    sw ra, 12(sp)
    addi s1, s1, 1
    li t1, 2
    bne s1, t1, 1f
    jal set_jump
    bnez a0, 2f
1:  li t1, 4
    bne s1, t1, 3f
    jal long_jump
3:  jal descend
2:  jal mark
    lw ra, 12(sp)
    addi sp, sp, 16
    ret
func set_jump
    li a1, RAM
    sw ra, 0(a1)
    sw sp, 4(a1)
    li a0, 0
    ret
func long_jump
    li a1, RAM
    lw ra, 0(a1)
    lw sp, 4(a1)
    li a0, 1
    ret
func mark
    ret
func on_trap
    mret
endfunc
