#include "image/demangle.h"

#include "base/text.h"

#ifdef EMUPROF_HAVE_LIBIBERTY

#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

struct demangled {
    char text[16384];
    size_t length;
    jmp_buf too_long;
};

typedef int demangler(const char *, int, demangle_callbackref, void *);

static void append(const char *piece, size_t length, void *context)
{
    struct demangled *output = context;
    /* Back references can make a short symbol expand for ever, and nothing else stops it. */
    if (length >= sizeof output->text - output->length)
        longjmp(output->too_long, 1);
    if (length > 0)
        memcpy(output->text + output->length, piece, length);
    output->length += length;
    output->text[output->length] = '\0';
}

/* The forms with a callback are the ones that never exit for want of memory. */
static bool demangle_with(demangler *language, const char *symbol, struct demangled *output)
{
    output->length = 0;
    if (setjmp(output->too_long))
        return false;
    return language(symbol, DMGL_PARAMS | DMGL_ANSI, append, output) && output->length > 0;
}

char *demangle(const char *symbol)
{
    struct demangled output;
    /* Rust goes first, as its older names are valid C++ ones too. */
    bool demangled =
        symbol[0] == '_' && (demangle_with(rust_demangle_callback, symbol, &output) ||
                             demangle_with(cplus_demangle_v3_callback, symbol, &output));
    return text_to_utf8(demangled ? output.text : symbol);
}

#else

char *demangle(const char *symbol)
{
    return text_to_utf8(symbol);
}

#endif
