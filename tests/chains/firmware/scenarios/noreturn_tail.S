/*
 * A function that never returns jumps to the one that lies at its return address.
 *
 * [boot]
 *   Reset_Handler 1
 *     gives_up 2
 *       panic 1
 *         halt 3
 */
#include "scenario.inc"

func Reset_Handler
    bl gives_up
    nop
func gives_up
    push {r4, lr}
    bl panic
func halt
    exit
func panic
    b.w halt
endfunc
