/* Uses each thing that start-up sets up: data, bss, RAM code, constructors, the heap and floats. */
#include <stdio.h>
#include <stdlib.h>

#include "firmware.h"

#ifndef RAM_FUNCTION
#define RAM_FUNCTION
#endif

static volatile float half = 0.5f;
static volatile int constructed;

__attribute__((constructor)) static void construct(void)
{
    constructed += 7;
}

RAM_FUNCTION int triple(int number)
{
    return 3 * number;
}

int main(void)
{
    char *volatile text = malloc(16);
    snprintf(text, 16, "%d %d", triple(constructed), (int)(half * 10));
    puts(text);
    return 0;
}
