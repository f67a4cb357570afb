#include "formats/csv.h"

#include <string.h>

/* A spreadsheet runs text that begins as a formula does, unless a quote comes first. */
static void print_field(const char *text, bool is_text, FILE *out)
{
    bool quoted = strpbrk(text, ",\";") != NULL;
    if (quoted)
        fputc('"', out);
    if (is_text && *text && strchr("=+-@", *text))
        fputc('\'', out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    if (quoted)
        fputc('"', out);
}

bool csv_print(struct table *table, FILE *out, struct error *error)
{
    size_t columns = table->failed ? 0 : table_column_count(table);
    for (size_t i = 0; i < columns; i++)
        fprintf(out, "%s%c", table->columns[i].title, i + 1 < columns ? ',' : '\n');
    for (size_t i = 0; columns && i < table->cell_count; i++) {
        const struct table_cell *cell = &table->cells[i];
        if (cell->kind == CELL_COUNT)
            fputs(number_plain(cell->value).text, out);
        else
            print_field(table->text + cell->value, cell->kind == CELL_TEXT, out);
        fputc((i + 1) % columns ? ',' : '\n', out);
    }
    table_free(table);
    return !table->failed || error_no_memory(error);
}
