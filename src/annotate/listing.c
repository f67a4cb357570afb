#include "annotate/listing.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/text.h"
#include "profile/source_text.h"

enum {
    TAB_WIDTH = 4,
    LONGEST_LINE = 400 /* generated tables can be megabytes to the line */
};

bool listing_has(const struct listing *listing, const struct profile_site *site)
{
    if (listing->annotation->function != PROFILE_NONE)
        return site->function == listing->annotation->function;
    return site->location != PROFILE_NONE && listing->in_subject[site->location];
}

static bool index_lines(struct listing_file *file, const char *text)
{
    size_t capacity = 0;
    while (*text) {
        if (!ARRAY_RESERVE(file->lines, capacity, (size_t)file->line_count + 1))
            return false;
        file->lines[file->line_count++] = text;
        text += strcspn(text, "\n");
        text += *text != '\0';
    }
    return true;
}

const struct listing_file *listing_file(struct listing *listing, uint32_t file)
{
    const struct annotation *annotation = listing->annotation;
    struct profile_file *source = &annotation->profile->files[file];
    struct listing_file *lines = &listing->files[file];
    if (!lines->is_read &&
        (!source_text_read_file(source, annotation->remaps, annotation->remap_count) ||
         (source->text && !index_lines(lines, source->text))))
        listing->out_of_memory = true;
    lines->is_read = true;
    return lines;
}

void listing_print_line(struct listing *listing, uint32_t file, uint32_t line, bool with_indent)
{
    const struct listing_file *lines = listing_file(listing, file);
    if (line == 0 || line > lines->line_count)
        return;
    const char *at = lines->lines[line - 1];
    at += with_indent ? 0 : strspn(at, " \t");

    char text[LONGEST_LINE + TAB_WIDTH + 4];
    size_t length = 0;
    for (; *at && *at != '\n'; at++) {
        bool continues_character = ((unsigned char)*at & 0xc0) == 0x80;
        if (length >= LONGEST_LINE + (continues_character ? TAB_WIDTH : 0))
            break;
        do
            text[length++] = *at == '\t' ? ' ' : *at;
        while (*at == '\t' && length % TAB_WIDTH != 0);
    }
    text[length] = '\0';
    fputs(length > 0 ? "  " : "", listing->out);
    text_print_safely(text, listing->out);
    fputs(*at && *at != '\n' ? "..." : "", listing->out);
}

static void print_columns(const struct listing *listing, const char *count, const char *share)
{
    fprintf(listing->out, "%*s %6s", listing->count_width, count, share);
}

void listing_print_count(const struct listing *listing, uint64_t count)
{
    if (count == 0)
        print_columns(listing, "", "");
    else
        print_columns(listing, number_grouped(count).text,
                      number_percent(count, listing->whole).text);
}

void listing_print_heading(const struct listing *listing)
{
    print_columns(listing, "count", "share");
}
