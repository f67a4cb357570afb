/* Inlined two deep, from a header. Tests find the lines by the words in their comments. */
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

INLINE uint32_t rotate(uint32_t value, unsigned by)
{
    return value << by | value >> (32 - by); /* ROTATE */
}

INLINE uint32_t mix(uint32_t state, uint32_t input)
{
    state ^= input * 0x9e3779b1u;
    return rotate(state, 5) + 7; /* MIX */
}
