#include "isa/listing.h"

#include <stdlib.h>
#include <string.h>

#include "support/command.h"

struct listing listing_open(const char *objdump, const char *path)
{
    char *text = OUTPUT_OF(objdump, "--disassemble", path);
    return (struct listing){text, text};
}

/* Cuts the text at the first of these characters, and gives what follows. */
static char *split(char *text, const char *separators)
{
    char *end = text + strcspn(text, separators);
    if (*end)
        *end++ = '\0';
    return end;
}

static void read_bytes(const char *groups, struct listed *listed)
{
    while (*groups && *groups != ' ' && listed->size < sizeof listed->bytes) {
        char *end;
        unsigned long value = strtoul(groups, &end, 16);
        for (; groups < end && listed->size < sizeof listed->bytes; groups += 2, value >>= 8)
            listed->bytes[listed->size++] = (uint8_t)value;
        groups = end + 1;
    }
}

static bool read_line(char *line, struct listed *listed)
{
    char *end;
    *listed = (struct listed){.address = (uint32_t)strtoul(line, &end, 16)};
    if (end == line || strncmp(end, ":\t", 2) != 0)
        return false;
    char *groups = end + 2;
    char *mnemonic = split(groups, "\t");
    char *operands = split(mnemonic, "\t");
    split(operands, "\t<");
    size_t length = strlen(mnemonic);
    if (!length || mnemonic[0] == '.')
        return false;
    if (length > 2 && mnemonic[length - 2] == '.' && strchr("nw", mnemonic[length - 1]))
        mnemonic[length - 2] = '\0';
    read_bytes(groups, listed);
    listed->mnemonic = mnemonic;
    listed->operands = operands;
    return true;
}

bool listing_next(struct listing *listing, struct listed *listed)
{
    while (*listing->next) {
        char *line = listing->next;
        listing->next = split(line, "\n");
        if (read_line(line, listed))
            return true;
    }
    free(listing->text);
    return false;
}
