/* Starts the application that lies at 0x08004000, as bootloaders do. */
#include "firmware.h"

int main(void)
{
    const uint32_t *table = (const uint32_t *)0x08004000;
    SCB_VTOR = (uint32_t)table;
    __asm__ volatile("msr msp, %0\n bx %1" ::"r"(table[0]), "r"(table[1]) : "memory");
    return 1;
}
