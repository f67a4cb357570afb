/* Numbers as text, the same in any locale: printf("%s", number_grouped(count).text). */
#ifndef EMUPROF_BASE_NUMBERS_H
#define EMUPROF_BASE_NUMBERS_H

#include <stdint.h>

struct number {
    char text[40];
};

/* "1234567" */
struct number number_plain(uint64_t value);

/* "1,234,567" */
struct number number_grouped(uint64_t value);

/* "+1,234", "-5" or "0" */
struct number number_change(uint64_t before, uint64_t after);

/* "0x08000120" */
struct number number_address(uint32_t address);

/* "-12.50", with up to 6 decimals and no grouping. */
struct number number_fixed(double value, unsigned decimals);

/* "12.3%". It is "0%" or "100%" only when exactly so, and "<0.1%" or ">99.9%" when nearly. */
struct number number_percent(uint64_t part, uint64_t whole);

/* "+12.34%", "-0.50%", "0%", or "new" if there was nothing before. */
struct number number_percent_change(uint64_t before, uint64_t after);

/* "1,234" or "12.5": a mean, with one decimal where it is small and not whole. */
struct number number_mean(uint64_t sum, uint64_t count);

/* "s", unless the count is 1. */
const char *number_plural(uint64_t count);

/* A unit such as "instructions" as it follows that count: without its "s" after 1. */
struct number number_unit(uint64_t count, const char *unit);

enum {
    NUMBER_DIGITS = 20 /* the most that any has */
};

/* Writes the digits with no terminator, and gives their end. Much faster than printf. */
char *number_put(char *at, uint64_t value);

#endif
