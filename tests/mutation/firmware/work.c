/* The work, which never waits. Each macro here is something that an edit may change. */
#include "firmware.h"

#ifndef SAMPLES
#define SAMPLES 40
#endif
#ifndef TAPS
#define TAPS 80
#endif
#ifndef RUNGS
#define RUNGS 4
#endif
#ifndef DOTS
#define DOTS 10
#endif
#ifndef SUMS
#define SUMS 1
#endif
#ifndef ROUNDS
#define ROUNDS 2
#endif
#ifndef RECORDS
#define RECORDS 400
#endif
#ifndef SCALE_IS
#define SCALE_IS APART
#endif
#ifndef SAMPLE_IS
#define SAMPLE_IS APART
#endif
#ifndef FILTER_IS
#define FILTER_IS APART
#endif
#ifndef LINE_IS
#define LINE_IS APART
#endif
#ifndef DIAL_IS
#define DIAL_IS APART
#endif
#ifndef RUNGS_IS
#define RUNGS_IS APART
#endif

static volatile uint32_t sensor, output;
static uint32_t samples[64], state;
static uint8_t pixels[256];

SCALE_IS uint32_t scale(uint32_t raw)
{
    for (int round = 0; round < ROUNDS; round++)
        raw = (raw ^ sensor) + (raw >> 3);
    return raw;
}

SAMPLE_IS void sample(void)
{
    for (int i = 0; i < SAMPLES; i++)
        samples[i & 63] = scale(sensor + i);
}

FILTER_IS void filter(void)
{
    for (int i = 0; i < TAPS; i++)
        output = state += samples[i & 63] ^ state >> 2;
}

#ifdef LOGS
APART void log_value(uint32_t value)
{
    for (int i = 0; i < 120; i++)
        output = value + sensor;
}
#endif

APART void job_a(void)
{
#ifdef HANGS_IN_JOB
    static int calls;
    if (++calls == HANG_AT)
        hang();
#endif
    sample();
    filter();
#ifdef LOGS
    log_value(state);
#endif
}

APART void dot(unsigned x, unsigned y)
{
    pixels[(x + y * 16) & 255] ^= (uint8_t)(1 << (y & 7));
}

LINE_IS void line(unsigned y)
{
    for (unsigned x = 0; x < DOTS; x++)
        dot(x, y);
}

DIAL_IS void dial(void)
{
    for (unsigned angle = 0; angle < 30; angle++)
        dot(angle, angle >> 1);
}

RUNGS_IS void rungs(void)
{
    for (unsigned y = 0; y < RUNGS; y++)
        line(y);
}

APART uint32_t checksum(const uint8_t *bytes, unsigned count)
{
    uint32_t sum = 0;
    while (count--)
        sum = (sum << 1) + *bytes++ + sensor;
    return sum;
}

APART void job_b(void)
{
    dial();
    rungs();
    for (int i = 0; i < SUMS; i++)
        output = checksum(pixels, 64);
}

APART void report(void)
{
    for (int i = 0; i < RECORDS; i++)
        output = samples[i & 63] + sensor;
}
