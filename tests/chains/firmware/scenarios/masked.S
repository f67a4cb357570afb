/*
 * A stretch runs from after the instruction that masks to the one that clears the last mask. It
 * belongs to the chain that began it, and one that is still open at the end counts.
 *
 * [boot]
 *   Reset_Handler 11
 *     briefly 11 x2
 *     overlapping 7
 *       lock 3
 *
 * = masked briefly < Reset_Handler: 3 from 10, 2 times
 * = masked lock < overlapping < Reset_Handler: 5 from 20, 1 times
 * = masked Reset_Handler: 4 from 28, 1 times
 */
#include "scenario.inc"

func Reset_Handler
    movs r0, #0
    bl briefly
    nop
    bl briefly
    bl overlapping
    msr basepri, r0
    cpsid f
    nop
    exit
func briefly
    cpsid i
    cbz r0, 1f
    nop
1:  cpsie i
    movs r0, #1
    bx lr
func overlapping
    mov r3, lr
    bl lock
    cpsid i
    movs r0, #0
    msr basepri, r0
    cpsie i
    bx r3
func lock
    movs r0, #0x40
    msr basepri_max, r0
    bx lr
endfunc
