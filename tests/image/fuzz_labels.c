/* Any bytes as a labels file, and its names as symbols and as what a user types. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "fuzz/fuzz.h"
#include "image/demangle.h"
#include "image/labels.h"
#include "names/search.h"
#include "support/require.h"

static void check_labels(const struct labels *labels)
{
    struct name_search search;
    name_search_begin(&search, labels->items[0].name);
    for (uint32_t i = 0; i < labels->count; i++) {
        const struct label *label = &labels->items[i];
        require(label->name[0] && label->address % 2 == 0, "a bad label");
        require(labels_before(labels, label->address + 1) == label, "labels are out of order");
        char *name = demangle(label->name);
        name_search_offer(&search, &(struct name_candidate){name, NULL, "a.c", "a.elf", i, i});
        free(name);
    }
    uint32_t id;
    struct error error;
    name_search_end(&search, "here", &id, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = array_new(size + 1, 1);
    memcpy(text, data, size);
    struct labels labels;
    struct error error;
    if (labels_parse(&labels, text, size, "labels", &error))
        check_labels(&labels);
    labels_free(&labels);
    free(text);
    return 0;
}
