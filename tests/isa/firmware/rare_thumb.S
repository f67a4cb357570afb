/* Forms that a C library lacks. They are only decoded, never run. */
#include "asm.inc"
    .arch armv8.1-m.main
    .arch_extension mve.fp

function Reset_Handler
    wls lr, r0, 2f
1:  csel r0, r1, r2, eq
    le lr, 1b
2:  dls lr, r0
    wlstp.8 lr, r2, 4f
3:  vldrb.8 q0, [r1], #16
    vstrw.32 q0, [r2, #-16]!
    letp lr, 3b
4:  dlstp.32 lr, r3
    lctp
    le 4b
    asrl r0, r1, #3
    clrm {r0, r1, lr, apsr}
    vscclrm {s0-s3, vpr}
    sg
    bxns lr
    blxns r3
    tt r0, r1
    tbb [pc, r0]
    tbh [r1, r0, lsl #1]
    ldr pc, [r0, r1, lsl #2]
    ldr pc, [sp], #4
    ldr pc, [sp, #8]
    ldmia r0!, {r4, pc}
    ldmdb r0, {r4, pc}
    add pc, r0
    mov pc, lr
    mov pc, r3
    svc #3
    bkpt #1
    udf #2
    udf.w #3
    wfi
    wfi.w
    wfe
    yield
    sev
    isb
    dsb
    cpsid i
    cpsie f
    msr basepri, r0
    msr psp, r0
    mrs r0, control
    sub.w sp, sp, #0x1100
    addw sp, sp, #0x124
    strd r0, r1, [sp, #-16]!
    vpush {d8-d10}
    vpop {s16-s19}
    b.w Reset_Handler
    bne.w Reset_Handler
end Reset_Handler
