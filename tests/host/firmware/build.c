/* Two builds that differ by one instruction, which moves all the code after it. */
#include <stdio.h>

int main(void)
{
    __asm volatile(".rept %c0\nnop.w\n.endr" : : "i"(BUILD));
    __asm volatile(".global divides\ndivides:\n.rept 100\nudiv r0, r0, r1\n.endr" : : : "r0");
    return printf("%d\n", BUILD) < 0;
}
