/* Firmware that runs to its end. Each macro is one known change. */
#include "firmware.h"

#ifndef SAMPLES
#define SAMPLES 200
#endif

#ifdef INLINED
#define MAY_INLINE static inline __attribute__((always_inline))
#else
#define MAY_INLINE NOINLINE
#endif

void uart_start(void);
void spi_start(void);

static volatile uint32_t sensor = 12345;
static volatile uint32_t output;

NOINLINE uint32_t crc(uint32_t value)
{
    for (int bit = 0; bit < 32; bit++)
        value = value >> 1 ^ (value & 1 ? 0xEDB88320 : 0);
    return value;
}

MAY_INLINE void blend(void)
{
    output = (sensor * 3 + output) >> 2;
#ifdef DEARER_BLEND
    __asm__ volatile("nop; nop; nop");
#endif
}

NOINLINE void sample(void)
{
    for (int i = 0; i < SAMPLES; i++)
        output += sensor;
}

NOINLINE void filter(void)
{
    for (int i = 0; i < 50; i++)
        blend();
}

NOINLINE void send(void)
{
#ifdef NO_CRC
    __asm__ volatile(".rept 300; nop; .endr");
#else
    output = crc(output);
#endif
#ifdef EXTRA_CALL
    output = crc(sensor);
#endif
}

int main(void)
{
    uart_start();
    spi_start();
    for (int round = 0; round < 10; round++) {
        sample();
        filter();
        send();
    }
    return 0;
}
