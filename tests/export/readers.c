#include "export/readers.h"

#include <stdlib.h>

#include "base/text.h"

void export_as(const char *profile, const char *format)
{
    free(OUTPUT_OF(EMUPROF_COMMAND, "report", profile, "--format", format, "-o", "export"));
}

/* A reader that complains has not understood everything. */
static char *output_of_quiet(struct command command)
{
    assert_string_equal(command.err, "");
    assert_int_equal(command.status, 0);
    free(command.err);
    return command.out;
}

char *callgrind_annotate(const char *option)
{
    return output_of_quiet(RUN("callgrind_annotate", "--threshold=100", "--auto=no",
                               "--show-percs=no", option, "export"));
}

char *pprof_top(const char *sample_type, const char *granularity)
{
    return output_of_quiet(RUN("go", "tool", "pprof", "-top", "-nodefraction=0", "-sample_index",
                               sample_type, granularity, "export"));
}

char *speedscope_chains(void)
{
    return output_of_quiet(RUN("node", PROJECT_DIR "/tests/export/speedscope_chains.js", "export"));
}

uint64_t figure_before(const char *table, const char *name, unsigned column)
{
    char *ending = text_format(" %s\n", name);
    const char *at = strstr(table, ending);
    free(ending);
    require(at, "no line ends with %s in:\n%s", name, table);
    while (at > table && at[-1] != '\n')
        at--;
    for (at += strspn(at, " "); column--; at += strspn(at, " "))
        at += strcspn(at, " ");

    uint64_t figure = 0;
    for (; *at != ' '; at++)
        figure = *at < '0' ? figure : figure * 10 + (uint64_t)(*at - '0');
    return figure;
}
