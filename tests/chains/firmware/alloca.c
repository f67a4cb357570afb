/* The deepest point lies in a leaf's variable frame, below a large frame and other variable ones.
 */
#include <alloca.h>
#include <stdint.h>

#include "firmware.h"

NOINLINE uint32_t leaf(uint32_t size)
{
    volatile uint8_t bytes[size];
    for (uint32_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)i;
    return bytes[size / 2];
}

NOINLINE uint32_t grow(uint32_t depth, uint32_t (*last)(uint32_t))
{
    volatile uint32_t *words = alloca(40 * depth + 8);
    words[0] = depth ? grow(depth - 1, last) : last(300);
    return words[0] + 1;
}

NOINLINE uint32_t large(uint32_t depth)
{
    volatile uint8_t bytes[70000];
    bytes[depth] = (uint8_t)grow(depth, leaf);
    return bytes[depth];
}

int main(void)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < 40; i++)
        sum += large(i * 7 % 11);
    return sum == 0;
}
