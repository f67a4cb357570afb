/*
 * A loop that counts, walks, or stores is work; so is a backward branch that is taken once a call.
 *
 * [boot]
 *   Reset_Handler 12
 *     delay 12
 *     walk 14
 *     poll_with_timeout 23
 *     count_in_memory 27
 *     shift_out 12
 *     shared_tail 18 x3
 *     either_way 32
 */
#include "scenario.inc"

func Reset_Handler
    bl delay
    bl walk
    bl poll_with_timeout
    bl count_in_memory
    bl shift_out
    bl shared_tail
    bl shared_tail
    bl shared_tail
    bl either_way
    exit
func delay
    movs r0, #5
1:  subs r0, #1
    bne 1b
    bx lr
func walk
    adr r0, 2f
1:  ldr r0, [r0]
    cmp r0, #0
    bne 1b
    bx lr
    .balign 4
2:  .word . + 4, . + 4, . + 4, 0
func poll_with_timeout
    ldr r1, =RAM
    movs r2, #5
1:  ldr r0, [r1]
    cbnz r0, 2f
    subs r2, #1
    bne 1b
2:  bx lr
func count_in_memory
    ldr r1, =RAM
1:  ldr r0, [r1]
    adds r0, #1
    str r0, [r1]
    cmp r0, #5
    bne 1b
    bx lr
func shift_out
    movs r0, #16
1:  lsrs r0, #1
    bne 1b
    bx lr
func shared_tail
    b 2f
1:  cmp r0, #0
    bne 3f
2:  movs r0, #1
    b 1b
3:  bx lr
func either_way /* the way that counts is as long as the one that does nothing */
    movs r0, #5
1:  cbz r0, 2f
    subs r0, #1
    b 3f
2:  nop
    nop
3:  cmp r0, #0
    nop
    bne 1b
    bx lr
endfunc
