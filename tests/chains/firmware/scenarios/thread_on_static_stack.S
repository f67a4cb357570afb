/*
 * In a small memory, a thread's static stack lies no further below the main one than an alloca could
 * reach.
 *
 * [boot]
 *   Reset_Handler 2
 *     main 5
 * [worker]
 *   worker 4
 *
 * = stack boot: 8 in main < Reset_Handler
 * = stack worker: 16 in worker
 */
#include "scenario.inc"

func Reset_Handler
    ldr sp, =stack + 0x1000
    bl main
func main
    push {r4, lr}
    ldr r0, =stack + 0x100
    ldr r1, =worker
    mov sp, r0
    blx r1
    udf 0
func worker
    push {r4-r6, lr}
    exit
endfunc

    .bss
stack:
    .space 0x100
