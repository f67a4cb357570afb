#include "image/symbol_names.h"

#include <fnmatch.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

static bool matches_any(const char *name, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    }
    return false;
}

bool symbol_is_boundary(const char *name)
{
    static const char *const patterns[] = {
        "_[se]text",    "__[se]text",     "etext",        "_[se]data",  "__[se]data",
        "_[se]ramfunc", "__start_*",      "__stop_*",     "_*start__",  "_*end__",
        "_*text_end",   "_*text_start",   "_*data_start", "_*data_end", "_*func_end",
        "_*func_start", "_*region_start", "_*region_end", "*$$*",
    };
    return matches_any(name, patterns, ARRAY_LENGTH(patterns));
}

/* From GCC and Clang; TI's compiler; and IAR's. The last two even give them a function's type. */
bool symbol_is_compiler_label(const char *name, bool is_local)
{
    return text_starts_with(name, ".L") ||
           (is_local && (text_starts_with(name, "$C$") || text_starts_with(name, "??") ||
                         text_starts_with(name, ".text_")));
}

bool symbol_is_temporary_file(const char *name)
{
    static const char *const patterns[] = {
        "", "<artificial>", "cc??????.o", "*/cc??????.o", "*.ltrans*", "ld-temp.o"};
    return matches_any(name, patterns, ARRAY_LENGTH(patterns));
}

int symbol_compare_names(const char *a, const char *b)
{
    int order = ARRAY_ORDER(strspn(a, "_"), strspn(b, "_"));
    return order ? order : strcmp(a, b);
}
