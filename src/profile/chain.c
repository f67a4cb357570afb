#include "profile/chain.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "profile/numbers.h"

enum {
    MOST_LINKS = 8
};

size_t chain_skip_repeats(const struct profile *profile, uint32_t *node)
{
    const struct profile_node *nodes = profile->nodes;
    size_t count = 0;
    for (uint32_t function = nodes[*node].function; nodes[*node].function == function; count++)
        *node = nodes[*node].parent;
    return count;
}

/* Frees the chain, and gives it with one more link at its front. */
static char *with_link(char *chain, const char *name, size_t repeats)
{
    char *longer = NULL;
    if (chain)
        longer = text_format("%s%s%s%s%s", name, repeats > 1 ? " ×" : "",
                             repeats > 1 ? number_grouped(repeats).text : "", *chain ? " › " : "",
                             chain);
    free(chain);
    return longer;
}

char *chain_text(const struct profile *profile, char *const *names, uint32_t node)
{
    const struct profile_node *nodes = profile->nodes;
    char *chain = strdup("");
    for (size_t links = 0; nodes[node].parent != PROFILE_NONE && links < MOST_LINKS; links++) {
        const char *name = names[nodes[node].function];
        chain = with_link(chain, name, chain_skip_repeats(profile, &node));
    }
    if (nodes[node].parent != PROFILE_NONE)
        chain = with_link(chain, "…", 1);
    const char *context = profile->contexts[nodes[node].context].name;
    char *whole = chain ? text_format("[%s]%s%s", context, *chain ? " " : "", chain) : NULL;
    free(chain);
    return whole;
}
