/*
 * As in RT-Thread: a call and a trap save a thread alike, and share the code that restores the next
 * and ends in MRET. So a thread may be left in one way and taken up again in the other.
 *
 * at second_waits: raise 7
 * at first_waits: raise 7
 * with only mark
 * [first] x3
 *   restore
 *     first
 *       mark x2
 * [second] x2
 *   restore
 *     second
 *       mark
 */
#include "scenario.inc"

.macro prepare n, entry
    li s1, STACK(\n) - 16
    la t1, \entry
    sw t1, 0(s1)
.endm

func _start
    prepare 1, first
    mv s2, s1
    prepare 2, second
    jal begin
func begin
    csrci mstatus, 8
    addi sp, sp, -16
    mv sp, s2
    j restore
func yield
    csrci mstatus, 8
    addi sp, sp, -16
    sw ra, 0(sp)
    mv t1, sp
    mv sp, s1
    mv s1, t1
    j restore
func on_trap
    addi sp, sp, -16
    csrr t1, mepc
    sw t1, 0(sp)
    mv t1, sp
    mv sp, s1
    mv s1, t1
    j restore
func restore
    lw t1, 0(sp)
    csrw mepc, t1
    li t1, 0x1880
    csrw mstatus, t1
    addi sp, sp, 16
    mret
func first
    addi sp, sp, -32
    jal yield
    jal mark
first_waits:
    jal mark
    exit
func second
    addi sp, sp, -32
    jal mark
second_waits:
    jal yield
    unimp
func mark
    ret
endfunc
