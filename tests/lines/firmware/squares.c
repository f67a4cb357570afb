#include "firmware.h"
#include "mix.h"

static volatile uint32_t start;

static NOINLINE uint32_t init(void)
{
    return start;
}

/* Small enough for link-time optimisation to inline it into another file's function. */
uint32_t sum_squares(uint32_t count)
{
    uint32_t sum = init();
    for (uint32_t i = 0; i < count; i++)
        sum += rotate(i * i, 3);
    return sum;
}
