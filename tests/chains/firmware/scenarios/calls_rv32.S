/*
 * Near and far calls, tail calls, and the helpers of -msave-restore: one is called with t0 as its
 * link and keeps a frame, and the other returns for its caller.
 *
 * [boot]
 *   _start 11
 *     saves 3
 *       save 3
 *       restore 3
 *       leaf 1
 *     jumps_far 2
 *       jumps_near 1
 *         leaf 1
 *     leaf 1
 *
 * = stack boot: 16 in save < saves < _start
 */
#include "scenario.inc"
    .option norelax

func _start
    jal saves
    call jumps_far
    la a5, leaf
    jalr a5
    exit
func saves
    jal t0, save
    jal leaf
    j restore
func save
    addi sp, sp, -16
    sw ra, 12(sp)
    jr t0
func restore
    lw ra, 12(sp)
    addi sp, sp, 16
    ret
func jumps_far
    tail jumps_near
func jumps_near
    j leaf
func leaf
    ret
func on_trap
    mret
endfunc
