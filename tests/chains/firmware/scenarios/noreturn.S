/*
 * A call that never returns is its function's last instruction, so its return address is the next
 * function's entry. A call or a tail call to that function is no return.
 *
 * [boot]
 *   Reset_Handler 1
 *     gives_up 2
 *       panic 3
 *         neighbour 1
 *         forwards 1
 *           neighbour 1
 *         last_words 1
 *           halt 3
 */
#include "scenario.inc"

func Reset_Handler
    bl gives_up
func gives_up
    push {r4, lr}
    bl panic
func neighbour
    bx lr
func panic
    bl neighbour
    bl forwards
    bl last_words
func forwards
    b neighbour
func last_words
    b.w halt
    nop
func halt
    exit
endfunc
