/*
 * libgcc's switch helpers return past a table; this one has 9 instructions. The
 * switch is in a recursive function, so the place alone does not show which call goes on.
 *
 * [boot]
 *   Reset_Handler 5
 *     choose 7
 *       choose 4
 *         leaf 1
 *         __gnu_thumb1_case_uqi 9
 *       leaf 1
 *       __gnu_thumb1_case_uqi 9
 */
#include "scenario.inc"

func Reset_Handler
    movs r0, #1
    bl choose
    exit
func choose
    push {r4, lr}
    bl __gnu_thumb1_case_uqi
1:  .byte (3f - 1b) / 2, (2f - 1b) / 2
    nop
2:  movs r0, #0
    bl choose
    nop
3:  bl leaf
    pop {r4, pc}
func leaf
    bx lr
endfunc
