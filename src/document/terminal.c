#include "document/terminal.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"
#include "document/marks.h"

enum {
    USUAL_WIDTH = 80,
    LEAST_WIDTH = 40
};

static size_t width_for(int descriptor, bool is_terminal)
{
    const char *columns = getenv("COLUMNS");
    uint64_t width;
    if (columns && text_to_number(columns, &width) && width)
        return (size_t)width;
    if (!is_terminal)
        return SIZE_MAX;
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

struct terminal terminal_of(FILE *out)
{
    bool is_terminal = isatty(fileno(out));
    const char *no_colour = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    size_t width = width_for(fileno(out), is_terminal);
    return (struct terminal){
        .out = out,
        .width = width < LEAST_WIDTH ? LEAST_WIDTH : width,
        .colour = is_terminal && !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0),
    };
}

void terminal_tone(const struct terminal *terminal, enum tone tone)
{
    static const char *const codes[] = {
        [TONE_PLAIN] = "0", [TONE_BOLD] = "1",     [TONE_QUIET] = "2", [TONE_ACCENT] = "36",
        [TONE_GOOD] = "32", [TONE_WARNING] = "33", [TONE_BAD] = "1;31"};
    if (terminal->colour)
        fprintf(terminal->out, "\033[%sm", codes[tone]);
}

/* wcwidth follows the locale, so the main ranges of combining and wide characters are listed. */
static size_t columns_of(uint32_t code_point)
{
    if (code_point < ' ')
        return 0; /* a mark */
    static const uint32_t ranges[][3] = {
        {0x300, 0x36f, 0},   {0x1100, 0x115f, 2},   {0x200b, 0x200f, 0},
        {0x2e80, 0xa4cf, 2}, {0xac00, 0xd7a3, 2},   {0xf900, 0xfaff, 2},
        {0xff00, 0xff60, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2}};
    for (size_t i = 0; i < ARRAY_LENGTH(ranges) && code_point >= ranges[i][0]; i++) {
        if (code_point <= ranges[i][1])
            return ranges[i][2];
    }
    return 1;
}

/* The end of as much of the text as fits in `*width`, which becomes the columns that it takes. */
static const char *fitting(const char *text, size_t *width)
{
    size_t used = 0;
    while (*text) {
        uint32_t code_point = '?';
        size_t length = text_character(text, &code_point);
        if (used + columns_of(code_point) > *width)
            break;
        used += columns_of(code_point);
        text += length ? length : 1;
    }
    *width = used;
    return text;
}

size_t terminal_width_of(const char *text)
{
    size_t width = SIZE_MAX;
    fitting(text, &width);
    return width;
}

static void print_unmarked(const struct terminal *terminal, const char *text, const char *end)
{
    for (; *text && text != end; text++) {
        if (*text != NAME_OPEN[0] && *text != NAME_CLOSE[0])
            fputc(*text, terminal->out);
    }
}

size_t terminal_print_cut(const struct terminal *terminal, const char *text, size_t width)
{
    size_t whole = terminal_width_of(text);
    if (whole <= width || width < 2) {
        print_unmarked(terminal, text, NULL);
        return whole;
    }
    size_t head = (width - 1) * 2 / 5;
    const char *head_end = fitting(text, &head);
    /* One column more is skipped where a wide character would straddle the cut. */
    size_t wanted = whole - (width - 1 - head);
    size_t skipped = wanted;
    const char *tail = fitting(text, &skipped);
    if (skipped < wanted) {
        skipped = wanted + 1;
        tail = fitting(text, &skipped);
    }
    print_unmarked(terminal, text, head_end);
    fputs("…", terminal->out);
    print_unmarked(terminal, tail, NULL);
    return head + 1 + whole - skipped;
}

/* A word that is longer than the line is split. */
static const char *line_end(const char *text, size_t width)
{
    const char *end = fitting(text, &width);
    const char *space = end;
    while (*end && space > text && *space != ' ')
        space--;
    return space > text ? space : end;
}

void terminal_paragraph(const struct terminal *terminal, enum tone tone, size_t indent,
                        const char *text)
{
    size_t margin = indent;
    for (const char *line = text; *line; margin = indent + 2) {
        const char *end = line_end(line, terminal->width - margin);
        fprintf(terminal->out, "%*s", (int)margin, "");
        terminal_tone(terminal, tone);
        print_unmarked(terminal, line, end);
        terminal_tone(terminal, TONE_PLAIN);
        fputc('\n', terminal->out);
        line = end + strspn(end, " ");
    }
}
