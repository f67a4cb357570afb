#include "base/error.h"

#include <stdarg.h>

#include "base/text.h"

bool error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool error_no_memory(struct error *error)
{
    return error_set(error, "out of memory");
}

void error_print(const struct error *error, FILE *out)
{
    fputs("emuprof: ", out);
    text_print_safely(error->message, out);
    fputc('\n', out);
}
