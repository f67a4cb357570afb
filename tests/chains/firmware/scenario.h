/* For scenarios in C and C++, which expect only the chains that end in `mark`. */
#include "firmware.h"

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((naked)) void NMI_Handler(void)
{
    __asm__("bx lr");
}

NOINLINE void mark(void)
{
    __asm__ volatile("");
}

#ifdef __cplusplus
}
#endif

/* After a call, keeps it from becoming a tail call. */
#define STAY() __asm__ volatile("")
