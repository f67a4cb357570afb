#include "names/stem.h"

#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

enum suffix_kind {
    SUFFIX_CLONE,
    SUFFIX_PIECE,
    SUFFIX_TWIN
};

static const struct suffix {
    const char *word;
    enum suffix_kind kind;
} suffixes[] = {
    {".constprop", SUFFIX_CLONE},   {".isra", SUFFIX_CLONE},    {".clone", SUFFIX_CLONE},
    {".localalias", SUFFIX_CLONE},  {".argprom", SUFFIX_CLONE}, {".argelim", SUFFIX_CLONE},
    {".specialized", SUFFIX_CLONE}, {".part", SUFFIX_PIECE},    {".cold", SUFFIX_PIECE},
    {".lto_priv", SUFFIX_TWIN},     {".llvm", SUFFIX_TWIN},     {".__uniq", SUFFIX_TWIN},
};

static bool ends_with(const char *name, size_t length, const char *end)
{
    size_t size = strlen(end);
    return length > size && memcmp(name + length - size, end, size) == 0;
}

/* Where the run of these characters that ends at `length` begins. */
static size_t run_start(const char *name, size_t length, const char *characters)
{
    while (length && strchr(characters, name[length - 1]))
        length--;
    return length;
}

static void cut(const char *name, size_t at, enum suffix_kind kind, struct stem *stem)
{
    if (kind == SUFFIX_TWIN)
        stem->twin = hash_bytes(stem->twin, name + at, stem->length - at);
    stem->clone |= kind != SUFFIX_TWIN;
    stem->piece |= kind == SUFFIX_PIECE;
    stem->length = at;
}

/* ".word", ".word.12" or ".12" */
static bool cut_dotted(const char *name, struct stem *stem)
{
    size_t number = run_start(name, stem->length, HEX_DIGITS);
    bool numbered = number < stem->length && ends_with(name, number, ".");
    size_t end = numbered ? number - 1 : stem->length;
    for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++) {
        if (ends_with(name, end, suffixes[i].word)) {
            cut(name, end - strlen(suffixes[i].word), suffixes[i].kind, stem);
            return true;
        }
    }
    if (!numbered || run_start(name, stem->length, DIGITS) != number)
        return false;
    cut(name, end, SUFFIX_TWIN, stem);
    return true;
}

/* A demangler writes the same suffixes as " [clone .word.12]". */
static bool cut_bracketed(const char *name, struct stem *stem)
{
    if (!ends_with(name, stem->length, "]"))
        return false;
    struct stem inner = *stem;
    inner.length--;
    while (cut_dotted(name, &inner))
        continue;
    if (!ends_with(name, inner.length, " [clone "))
        return false;
    inner.length -= strlen(" [clone ");
    *stem = inner;
    return true;
}

/* "::h" and 16 hex digits, or the same still mangled. */
static bool cut_rust_hash(const char *name, struct stem *stem)
{
    const size_t digits = 16;
    bool mangled = ends_with(name, stem->length, "E") && strncmp(name, "_ZN", 3) == 0;
    size_t end = stem->length - mangled;
    size_t start = run_start(name, end, HEX_DIGITS);
    if (end - start != digits || !ends_with(name, start, mangled ? "17h" : "::h"))
        return false;
    cut(name, start - 3, SUFFIX_TWIN, stem);
    return true;
}

struct stem stem_of(const char *name)
{
    if (text_starts_with(name, STEM_OUTLINED "_"))
        return (struct stem){.length = strlen(STEM_OUTLINED), .clone = true};

    struct stem stem = {.length = strlen(name)};

    while (cut_bracketed(name, &stem) || cut_dotted(name, &stem) || cut_rust_hash(name, &stem))
        continue;
    return stem;
}
