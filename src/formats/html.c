#include "formats/html.h"

void html_print_text(const char *opening, const char *text, const char *closing, FILE *out)
{
    fputs(opening, out);
    for (; *text; text++) {
        if (*text == '<' || *text == '>')
            fputs(*text == '<' ? "&lt;" : "&gt;", out);
        else if (*text == '&' || *text == '"')
            fputs(*text == '&' ? "&amp;" : "&quot;", out);
        else
            fputc(*text, out);
    }
    fputs(closing, out);
}

bool html_print_table(struct table *table, FILE *out)
{
    size_t columns = table_column_count(table);
    fputs("<table><tr>", out);
    for (size_t i = 0; i < columns; i++)
        html_print_text("<th>", table->columns[i].title, "</th>", out);
    for (size_t i = 0; columns && i < table->cell_count; i++) {
        struct number room;
        bool bold = table->columns[i % columns].tone == TONE_BOLD;
        fputs(i % columns ? "" : "</tr><tr>", out);
        html_print_text(bold ? "<td><b>" : "<td>", table_cell_text(table, i, &room),
                        bold ? "</b></td>" : "</td>", out);
    }
    fputs("</tr></table>", out);
    table_free(table);
    return !table->failed;
}
