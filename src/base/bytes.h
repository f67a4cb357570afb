/* Little-endian numbers in memory of any alignment. */
#ifndef EMUPROF_BASE_BYTES_H
#define EMUPROF_BASE_BYTES_H

#include <stdint.h>

static inline uint16_t little_half(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t little_word(const uint8_t *bytes)
{
    return little_half(bytes) | (uint32_t)little_half(bytes + 2) << 16;
}

static inline void little_put_word(uint8_t *bytes, uint32_t word)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(word >> 8 * i);
}

#endif
