/*
 * A driver's loop tests its ready flag first, and then perhaps reads again to look for errors. So
 * at first only the first read of each round sees a changed bit, and no error flag can end the
 * loop.
 */
#include "machine/release.h"

#include <string.h>

#include "base/array.h"
#include "base/map.h"

enum {
    ROUNDS_PER_TRY = 4, /* so that code just after the loop sees the value that ended it */
    EARLY_TRIES = 32,
    FIELD_TRIES = 8 * 32, /* each odd four-bit pattern, at each bit */
    MAX_TRIES = 4096
};

void release_observe(struct release *release, uint16_t gap)
{
    for (size_t i = 0; i < MOST_PER_ROUND; i++)
        release->repeats[i] += gap == release->gaps[i];
    memmove(&release->gaps[1], &release->gaps[0], sizeof release->gaps - sizeof gap);
    release->gaps[0] = gap;
}

/* Interrupts spoil a few of the gaps. */
static unsigned reads_per_round(const struct release *release)
{
    for (unsigned i = 0; i < MOST_PER_ROUND; i++) {
        if (release->repeats[i] >= POLL_READS * 3 / 4)
            return i + 1;
    }
    return 1;
}

bool release_is_due(const struct release *release, uint64_t read)
{
    unsigned reads_per_try = ROUNDS_PER_TRY * reads_per_round(release);
    return read >= POLL_READS && read % reads_per_try == 0;
}

/* The least change comes first: each bit, then wider fields, then everything, then anything. */
static uint32_t variation(uint32_t base, uint32_t index)
{
    if (index < EARLY_TRIES)
        return base ^ 1U << index;
    index -= EARLY_TRIES;
    if (index < FIELD_TRIES)
        return base ^ (index / 32 * 2 + 1) << index % 32;
    const uint32_t wholes[] = {~base, UINT32_MAX, 0};
    index -= FIELD_TRIES;
    return index < ARRAY_LENGTH(wholes) ? wholes[index] : (uint32_t)map_scatter(index);
}

bool release_try(struct release *release, uint32_t *value)
{
    if (release->tries == 0)
        release->base = *value;
    bool has_more = release->tries < MAX_TRIES;
    *value = has_more ? variation(release->base, release->tries++) : release->base;
    return has_more;
}

bool release_is_early(const struct release *release)
{
    return release->tries > 0 && release->tries <= EARLY_TRIES;
}

uint32_t release_answer(const struct release *release, uint64_t read, uint32_t value)
{
    return release_is_early(release) && read % reads_per_round(release) != 0 ? release->base
                                                                             : value;
}
