/* Inlines, statics that share a name, code in RAM and a function that the linker discards. */
#include <stdio.h>

#include "firmware.h"
#include "mix.h"

uint32_t sum_squares(uint32_t count);

volatile uint32_t rounds = 100;

uint32_t never_called(uint32_t state)
{
    for (uint32_t i = 0; i < rounds; i++) {
        state = mix(mix(mix(state, rounds), rounds), rounds);
        state = mix(mix(mix(state, rounds), rounds), rounds);
        state = mix(mix(mix(state, rounds), rounds), rounds);
        printf("%u %u %u\n", (unsigned)state, (unsigned)rounds, (unsigned)i);
        state = mix(mix(mix(state, rounds), rounds), rounds);
        state = mix(mix(mix(state, rounds), rounds), rounds);
        printf("%u %u %u\n", (unsigned)i, (unsigned)rounds, (unsigned)state);
    }
    return state;
}

static NOINLINE uint32_t init(void) /* INIT */
{
    return rounds + 1;
}

NOINLINE uint32_t hash(uint32_t state) /* HASH */
{
    for (uint32_t i = 0; i < rounds; i++)
        state = mix(state, i); /* LOOP */
    return state;
}

#ifdef __arm__
RAM_FUNCTION
#endif
uint32_t finish(uint32_t state) /* FINISH */
{
    return rotate(state, 13) ^ rounds;
}

int main(void)
{
    printf("%u\n", (unsigned)finish(hash(init()) + sum_squares(rounds)));
    return 0;
}
