/* An ELF from another build gives wrong names. A host's patches are few, and short. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"
#include "record/finishing.h"
#include "record/internal.h"

enum {
    MOST_PATCHES_IN_A_FUNCTION = 7,
    MOST_PATCHES = 64,
    FEWEST_FOR_A_SHARE = 4 /* from here, a quarter of all that ran is too many */
};

static bool differs(const struct recorder *recorder, const struct isa *isa,
                    const struct profile_site *site)
{
    const struct function *function = recorder_function(recorder, site->function);
    const uint8_t *expected = image_bytes(recorder->functions.firmware->images[function->image],
                                          site->address, site->size);
    uint8_t ran[ISA_LONGEST_INSTRUCTION];
    little_put_word(ran, site->encoding);
    return expected && function->symbol && memcmp(ran, expected, site->size) != 0 &&
           isa->decode(ran, site->address).flow != FLOW_BREAK;
}

bool stale_check(const struct recorder *recorder, const struct isa *isa,
                 struct profile_doubt *doubt)
{
    uint32_t *changes = array_new(recorder->functions.count, sizeof *changes);
    if (!changes)
        return false;
    struct profile_doubt found = {.first_address = UINT32_MAX};
    bool rewritten = false;
    const struct profile_site *sites = recorder->sites.items;
    for (size_t i = 0; i < recorder->sites.count; i++) {
        const struct profile_site *site = &sites[i];
        if (!differs(recorder, isa, site))
            continue;
        found.events++;
        rewritten |= ++changes[site->function] > MOST_PATCHES_IN_A_FUNCTION;
        if (site->address < found.first_address)
            found.first_address = site->address;
    }
    for (size_t i = 0; i < recorder->sites.count; i++)
        found.bound += changes[sites[i].function] ? sites[i].count : 0;
    free(changes);

    if (rewritten || found.events > MOST_PATCHES ||
        (found.events >= FEWEST_FOR_A_SHARE && found.events * 4 >= recorder->sites.count))
        doubt_add(doubt, &found);
    return true;
}
