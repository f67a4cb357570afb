/*
 * As in ThreadX: PendSV's body is untyped labels past its size, and it idles there. Labels follow
 * each other without nesting, and the handler's longest run leaves the wait out.
 *
 * at start: raise 14
 * at __tx_ts_wait: pass 3
 * at __tx_ts_wait: raise 15
 * [boot]
 *   Reset_Handler 4
 * [PendSV]
 *   PendSV_Handler 1
 *     __tx_ts_handler 1
 *     __tx_ts_restore 1
 *     __tx_ts_wait 18 idle 18
 *     __tx_ts_ready 2
 * [SysTick]
 *   SysTick_Handler 2
 *
 * = longest PendSV: 5
 */
#include "scenario.inc"

func Reset_Handler
    ldr r1, =RAM
start:
    exit
func SysTick_Handler
    str r1, [r1]
    bx lr
func PendSV_Handler
    nop
    .size PendSV_Handler, 2
__tx_ts_handler:
    b __tx_ts_wait
__tx_ts_restore:
    bx lr
__tx_ts_wait:
    cpsid i
    ldr r0, [r1]
    cbnz r0, __tx_ts_ready
    cpsie i
    b __tx_ts_wait
__tx_ts_ready:
    cpsie i
    b __tx_ts_restore
