/* A secure image that calls a non-secure one, serves it, and calls it back. */
#include <arm_cmse.h>
#include <stdio.h>

#include "firmware.h"

#define NON_SECURE_TABLE 0x00200000
#define GATEWAY 0x00180001 /* the SG veneer that the linker makes for secure_service */

typedef int __attribute__((cmse_nonsecure_call)) non_secure_function(int);

static NOINLINE int secret(int value)
{
    return value + 1000;
}

__attribute__((cmse_nonsecure_entry, used)) int secure_service(int value, int (*callback)(int))
{
    non_secure_function *function = cmse_nsfptr_create((non_secure_function *)callback);
    return function(secret(value)) + 1;
}

int main(void)
{
    const uint32_t *table = (const uint32_t *)NON_SECURE_TABLE;
    REGISTER(0xE002ED08) = NON_SECURE_TABLE;
    __asm__ volatile("msr msp_ns, %0" ::"r"(table[0]));
    non_secure_function *start = cmse_nsfptr_create((non_secure_function *)table[1]);
    /* The library's call puts the floats aside with VLSTM, and the other image uses this one. */
    int kept = 7;
    __asm__ volatile(".fpu fpv5-sp-d16\n vmov s1, %0" ::"r"(kept));
    int first = start(GATEWAY);
    int second = start(GATEWAY);
    __asm__ volatile("vmov %0, s1" : "=r"(kept));
    printf("%d %d %d\n", first, second, kept);
    return 0;
}
