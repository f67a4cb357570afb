#include "report/folded.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "profile/names.h"
#include "profile/numbers.h"
#include "profile/totals.h"
#include "profile/words.h"
#include "report/terminal.h"

/* Each line repeats its whole chain, so without a limit the size is the square of the depth. */
enum {
    MOST_DEPTH = 2048
};

struct folder {
    const struct profile *profile;
    struct totals totals;
    char **frames;      /* by function */
    uint64_t *too_deep; /* by function */
    char *chain;
    size_t capacity;
    size_t lengths[MOST_DEPTH + 1]; /* of the chain at each depth */
    FILE *out;
};

/* Takes text from malloc. Readers split at ';', and take a last " 12" for a second count. */
static char *as_frame(char *text)
{
    char *frame = text ? terminal_safe(text) : NULL;
    free(text);
    if (!frame)
        return NULL;
    for (char *at = frame; (at = strchr(at, ';'));)
        *at = ':';
    char *space = strrchr(frame, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
    return frame;
}

static bool extend_chain(struct folder *folder, uint32_t depth, const char *frame)
{
    size_t start = depth ? folder->lengths[depth - 1] + 1 : 0;
    if (!frame || !ARRAY_RESERVE(folder->chain, folder->capacity, start + strlen(frame) + 1))
        return false;
    if (depth)
        folder->chain[start - 1] = ';';
    folder->lengths[depth] = (size_t)(stpcpy(folder->chain + start, frame) - folder->chain);
    return true;
}

/* Below the limit, each function keeps its own self and loses only its callers. */
static void print_too_deep(struct folder *folder, uint32_t top)
{
    const struct profile_node *nodes = folder->profile->nodes;
    uint32_t end = folder->totals.nodes[top].end;
    for (uint32_t i = top + 1; i < end; i++)
        folder->too_deep[nodes[i].function] += nodes[i].self;
    for (uint32_t i = top + 1; i < end; i++) {
        uint64_t *self = &folder->too_deep[nodes[i].function];
        if (*self)
            fprintf(folder->out, "%s;(deeper calls);%s %s\n", folder->chain,
                    folder->frames[nodes[i].function], number_plain(*self).text);
        *self = 0;
    }
}

static bool print_nodes(struct folder *folder)
{
    const struct profile *profile = folder->profile;
    for (uint32_t i = 0; i < profile->node_count && !ferror(folder->out);) {
        const struct profile_node *node = &profile->nodes[i];
        uint32_t depth = folder->totals.nodes[i].depth;
        char *root =
            depth ? NULL : as_frame(text_format("[%s]", profile->contexts[node->context].name));
        bool extended = extend_chain(folder, depth, depth ? folder->frames[node->function] : root);
        free(root);
        if (!extended)
            return false;
        if (node->self)
            fprintf(folder->out, "%s %s\n", folder->chain, number_plain(node->self).text);
        if (depth == MOST_DEPTH)
            print_too_deep(folder, i);
        i = depth == MOST_DEPTH ? folder->totals.nodes[i].end : i + 1;
    }
    return true;
}

/* The format has no comments, so a doubt is a stack of no weight. */
static bool print_doubts(const struct folder *folder)
{
    struct sentences doubts = {0};
    bool fine = words_doubts(&doubts, folder->profile);
    for (size_t i = 0; fine && i < doubts.count; i++) {
        char *frame = as_frame(text_format("[%s]", doubts.items[i]));
        fine = frame != NULL;
        if (frame)
            fprintf(folder->out, "%s 0\n", frame);
        free(frame);
    }
    sentences_free(&doubts);
    return fine;
}

bool report_folded(const struct profile *profile, FILE *out, struct error *error)
{
    struct folder folder = {
        .profile = profile,
        .frames = names_new(profile, NAMES_FULL),
        .too_deep = array_new(profile->function_count, sizeof *folder.too_deep),
        .out = out,
    };
    bool fine = totals_compute(&folder.totals, profile) && folder.frames && folder.too_deep;
    for (size_t i = 0; fine && i < profile->function_count; i++) {
        char *frame = as_frame(strdup(folder.frames[i]));
        fine = frame != NULL;
        if (frame) {
            free(folder.frames[i]);
            folder.frames[i] = frame;
        }
    }
    fine = fine && print_nodes(&folder) && print_doubts(&folder);
    totals_free(&folder.totals);
    names_free(folder.frames);
    free(folder.too_deep);
    free(folder.chain);
    return fine || error_no_memory(error);
}
