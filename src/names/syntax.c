#include "names/syntax.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

static bool is_word_character(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

size_t name_operator_length(const char *name, const char *at)
{
    static const char *const longer_signs[] = {"()", "[]", "<=>", "<<", ">>", "->"};
    size_t length = strlen("operator");
    if (!text_starts_with(at, "operator") || is_word_character(at[length]) ||
        (at > name && is_word_character(at[-1])))
        return 0;
    if (at[length] == ' ')
        return length + strcspn(at + length, "(<");
    for (size_t i = 0; i < ARRAY_LENGTH(longer_signs); i++) {
        if (text_starts_with(at + length, longer_signs[i]))
            return length + strlen(longer_signs[i]);
    }
    return length + (at[length] != '\0');
}

size_t name_rust_hash_length(const char *at)
{
    const size_t length = strlen("::h0123456789abcdef");
    bool is_hash = text_starts_with(at, "::h") && strspn(at + 3, "0123456789abcdef") == 16 &&
                   !is_word_character(at[length]);
    return is_hash ? length : 0;
}
