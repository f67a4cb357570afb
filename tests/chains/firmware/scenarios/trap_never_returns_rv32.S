/*
 * A handler is entered again and again, and never returns.
 *
 * [boot]
 *   _start 2
 * [Ecall] x100
 *   vectors 100 x100
 *     on_trap 304 x100
 *
 * = longest Ecall: 8
 */
#include "scenario.inc"

func _start
    li s1, 100
    ecall
func on_trap
    addi s1, s1, -1
    beqz s1, 1f
    ecall
1:  exit
endfunc
