/*
 * A switch by TBB or by a load to PC stays in its function.
 *
 * [boot]
 *   Reset_Handler 7
 *     choose 10 x2
 *       leaf 1
 */
#include "scenario.inc"

func Reset_Handler
    movs r0, #0
    bl choose
    movs r0, #1
    bl choose
    exit
func choose
    tbb [pc, r0]
1:  .byte (2f - 1b) / 2, (3f - 1b) / 2
2:  nop
3:  adr r1, 4f
    ldr pc, [r1, r0, lsl #2]
    .balign 4
4:  .word 5f + 1, 6f + 1
5:  nop
    bx lr
6:  b leaf
func leaf
    bx lr
endfunc
