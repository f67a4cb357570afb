/* The interrupts that the firmware has enabled and that no part of this machine ever raises. */
#ifndef EMUPROF_MACHINE_AWAITED_H
#define EMUPROF_MACHINE_AWAITED_H

#include "machine/machine.h"

/* "IRQ 5 (TIM2_IRQHandler) or IRQ 37 (USART1_IRQHandler)" */
struct awaited {
    char text[640];
};

/* Gives false if there are none. */
bool awaited_find(struct awaited *awaited, struct machine *machine);

#endif
