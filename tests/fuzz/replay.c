/* In place of libFuzzer: gives a fuzz target the empty input, then each file named. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "support/files.h"

int main(int argc, char **argv)
{
    LLVMFuzzerTestOneInput((const uint8_t *)"", 0);
    for (int i = 1; i < argc; i++) {
        size_t size;
        char *bytes = file_read(argv[i], &size);
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, size);
        free(bytes);
    }
    return 0;
}
