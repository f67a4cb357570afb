/* From a place in code, as a user writes it, to its address. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "image/demangle.h"
#include "image/internal.h"
#include "names/search.h"

static bool offer(struct name_search *search, const char *symbol, const char *file,
                  const char *image, uint32_t address)
{
    char *name = demangle(symbol);
    if (name)
        name_search_offer(search,
                          &(struct name_candidate){name, symbol, file, image, address, address});
    free(name);
    return name != NULL;
}

static bool offer_symbols(struct name_search *search, const struct image *image)
{
    for (size_t i = 0; i < image->symbol_count; i++) {
        const struct symbol *symbol = &image->symbols[i];
        if (symbol->kind != SYMBOL_DATA &&
            !offer(search, symbol->name, symbol->unit, image->path, symbol->address & ~1U))
            return false;
    }
    return true;
}

static bool resolve_number(const char *text, uint32_t *address, struct error *error)
{
    uint64_t number;
    if (!text_to_number(text, &number) || number > UINT32_MAX)
        return error_set(error, "'%s' is not a 32-bit address in decimal or 0x hex", text);
    *address = (uint32_t)number & ~1U;
    return true;
}

bool image_resolve_place(struct image *const *images, size_t image_count,
                         const struct labels *labels, const char *text, uint32_t *address,
                         struct error *error)
{
    if (text[0] >= '0' && text[0] <= '9' && !strchr(text, ':'))
        return resolve_number(text, address, error);

    struct name_search search;
    name_search_begin(&search, text);
    size_t symbols = 0;
    for (size_t i = 0; i < image_count; i++) {
        if (!offer_symbols(&search, images[i]))
            return error_no_memory(error);
        symbols += images[i]->symbol_count;
    }
    size_t label_count = labels && search.matches == 0 ? labels->count : 0;
    for (size_t i = 0; i < label_count; i++) {
        if (!offer(&search, labels->items[i].name, NULL, "", labels->items[i].address))
            return error_no_memory(error);
    }
    uint32_t data;
    for (size_t i = 0; i < image_count && search.matches == 0; i++) {
        if (image_symbol(images[i], text, &data))
            return error_set(error, "'%s' is data in %s, not code", text, images[i]->path);
    }

    char where[400];
    snprintf(where, sizeof where, "in %s%s", image_count == 1 ? images[0]->path : "any image",
             label_count ? " or its labels"
             : symbols   ? " (inlined ones do not count)"
                         : ", which has no symbols; give an address");
    return name_search_end(&search, where, address, error);
}
