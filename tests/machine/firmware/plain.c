/* For linking with nothing but the C library's own start-up code. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    char *block = malloc(4096);
    printf("%s\n", block ? "heap" : "no heap");
    return block ? 4 : 1;
}
