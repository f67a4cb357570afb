#include "words/chain.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"

enum {
    MOST_LINKS = 32,
    USUAL_WIDTH = 100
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

static size_t characters_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

char *chain_text_within(const struct profile *profile, char *const *names, uint32_t node,
                        size_t width)
{
    const struct profile_node *nodes = profile->nodes;
    const char *context = profile->contexts[nodes[node].context].name;
    char *chain = strdup("");
    for (size_t links = 0; chain && nodes[node].parent != PROFILE_NONE; links++) {
        uint32_t above = node;
        size_t repeats = chain_skip_repeats(profile, &above);
        char *longer = with_link(strdup(chain), names[nodes[node].function], repeats);
        size_t frame = characters_in(context) +
                       characters_in(nodes[above].parent == PROFILE_NONE ? "[] " : "[] … › ");
        if (longer && links && (links == MOST_LINKS || frame + characters_in(longer) > width)) {
            free(longer);
            chain = with_link(chain, "…", 1);
            break;
        }
        free(chain);
        chain = longer;
        node = above;
    }
    char *whole = chain ? text_format("[%s]%s%s", context, *chain ? " " : "", chain) : NULL;
    free(chain);
    return whole;
}

char *chain_text(const struct profile *profile, char *const *names, uint32_t node)
{
    return chain_text_within(profile, names, node, USUAL_WIDTH);
}
