/* The other half of secure.c. Its reset handler returns, so that FNC_RETURN leads all the way. */
#include "firmware.h"

typedef int service(int value, int (*callback)(int));

static service *volatile gateway;
static volatile int from_handler;
static volatile uint32_t exc_return;

static NOINLINE int doubled(int value)
{
    return 2 * value;
}

void SVC_Handler(void)
{
    exc_return = (uint32_t)__builtin_return_address(0);
    from_handler = gateway(2, doubled);
}

int Reset_Handler(service *address)
{
    uint32_t sp;
    __asm__ volatile("mov %0, sp" : "=r"(sp));
    gateway = address;
    __asm__ volatile("svc 0" ::: "memory");
    __asm__ volatile(".fpu fpv5-sp-d16\n vmov s1, %0" ::"r"(sp));
    if (sp >> 28 != 3 || exc_return != 0xffffffb8)
        return -1;
    return gateway(1, doubled) * 10000 + from_handler;
}
