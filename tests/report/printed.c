#include "report/printed.h"

#include <string.h>

#include "support/require.h"

static char *printed(bool (*report)(const struct profile *, const struct table_options *, FILE *,
                                    struct error *),
                     const struct profile *profile, struct table_options options)
{
    char *text;
    size_t size;
    struct error error;
    FILE *out = open_memstream(&text, &size);
    require(report(profile, &options, out, &error), "%s", error.message);
    fclose(out);
    return text;
}

char *printed_as_is(const struct profile *profile, struct table_options options)
{
    return printed(report_text, profile, options);
}

char *printed_csv(const struct profile *profile, struct table_options options)
{
    return printed(report_csv, profile, options);
}

char *printed_text(const struct profile *profile, struct table_options options)
{
    static const char blocks[] = "\xe2\x96"; /* how each of U+2580 to U+25BF begins */
    char *text = printed_as_is(profile, options);
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (strncmp(from, blocks, strlen(blocks)) == 0)
            from += strlen(blocks);
        else if (strncmp(from, "·", strlen("·")) == 0)
            from += strlen("·") - 1;
        else if (*from != ' ' || (to > text && to[-1] != ' ' && to[-1] != '\n'))
            *to++ = *from;
    }
    *to = '\0';
    return text;
}
