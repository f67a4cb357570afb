/*
 * Values are tried in turn, the least change first, each for a few passes of the loop. The gaps
 * between its reads give the loop a rhythm, and a value that breaks the rhythm has ended it.
 *
 * A driver's loop tests its ready flag first, and may then read again to look for errors. So at
 * first only the first read of each pass sees a changed bit, and no error flag can end the loop.
 */
#include "machine/poll_release.h"

#include <string.h>

#include "base/array.h"
#include "base/bounds.h"
#include "base/map.h"

enum {
    ROUNDS_PER_TRY = 4, /* so that code just after the loop sees the value that ended it */
    EARLY_TRIES = 32,
    FIELD_TRIES = 8 * 32, /* each odd four-bit pattern, at each bit */
    MAX_TRIES = 4096
};

/* Interrupts spoil a few of the gaps. Gives 0 for a loop with no rhythm. */
static unsigned rhythm_of(const struct release *release)
{
    for (unsigned i = 0; i < MOST_PER_ROUND; i++) {
        if (release->repeats[i] >= POLL_READS * 3 / 4)
            return i + 1;
    }
    return 0;
}

static unsigned reads_per_round(const struct release *release)
{
    return (unsigned)most_of(1, rhythm_of(release));
}

/* Under a speed-up, the same instructions can take one tick more or fewer. */
static bool is_alike(uint16_t gap, uint16_t other)
{
    return gap <= other + 1 && other <= gap + 1;
}

bool release_observe(struct release *release, uint64_t read, uint16_t gap)
{
    bool is_usual = false;
    for (size_t i = 0; i < MOST_PER_ROUND; i++) {
        is_usual |= is_alike(gap, release->gaps[i]);
        release->repeats[i] += read < POLL_READS && is_alike(gap, release->gaps[i]);
    }
    if (release->tries > 0)
        return is_usual || rhythm_of(release) == 0;
    memmove(&release->gaps[1], &release->gaps[0], sizeof release->gaps - sizeof gap);
    release->gaps[0] = gap;
    return true;
}

void release_restart(struct release *release, bool has_succeeded)
{
    release->successes = has_succeeded ? release->successes + (release->successes < 8) : 0;
    release->tries = 0;
    memset(release->repeats, 0, sizeof release->repeats);
}

bool release_is_due(const struct release *release, uint64_t read)
{
    unsigned reads_per_try = ROUNDS_PER_TRY * reads_per_round(release);
    return read >= (uint64_t)POLL_READS << 2 * release->successes && read % reads_per_try == 0;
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
