#include "fuzz/fuzz.h"

#include "support/files.h"
#include "support/require.h"

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static char path[32];
    if (!*path) {
        FILE *unnamed = tmpfile();
        require(unnamed, "no temporary file");
        snprintf(path, sizeof path, "/dev/fd/%d", fileno(unnamed));
    }
    file_write(path, data, size);
    return path;
}

FILE *fuzz_sink(void)
{
    static FILE *sink;
    if (!sink)
        sink = fopen("/dev/null", "w");
    require(sink, "cannot open /dev/null");
    return sink;
}
