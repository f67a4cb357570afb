#include "summary/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"

void sheet_heading(struct sheet *sheet, const char *title, const char *remark)
{
    const struct terminal *terminal = &sheet->terminal;
    fputc('\n', terminal->out);
    if (!*remark || terminal_width_of(title) + 2 + terminal_width_of(remark) > terminal->width) {
        sheet_say(sheet, TONE_BOLD, 0, strdup(title));
        sheet_say(sheet, TONE_QUIET, 2, strdup(remark));
        return;
    }
    terminal_tone(terminal, TONE_BOLD);
    text_print_safely(title, terminal->out);
    terminal_tone(terminal, TONE_PLAIN);
    fputs("  ", terminal->out);
    sheet_say(sheet, TONE_QUIET, 0, strdup(remark));
}

void sheet_say(struct sheet *sheet, enum tone tone, size_t indent, char *text)
{
    sheet->failed |= !terminal_paragraph(&sheet->terminal, tone, indent, text);
}

void sheet_print(struct sheet *sheet, struct table *table)
{
    sheet->failed |= !table_print(table, &sheet->terminal);
}

size_t sheet_rows(const struct sheet *sheet, size_t count, size_t usual)
{
    size_t limit = sheet->options.limit ? sheet->options.limit : usual;
    return count < limit ? count : limit;
}

void sheet_say_more(struct sheet *sheet, size_t left_out, const char *options)
{
    if (left_out)
        sheet_say(sheet, TONE_QUIET, 2,
                  text_format("… and %s more: emuprof report %s", number_grouped(left_out).text,
                              sheet->options.by == BY_SUMMARY ? options : "--limit 0"));
}

char *sheet_node_name(const struct sheet *sheet, uint32_t node)
{
    const struct profile_node *at = &sheet->profile->nodes[node];
    if (at->function == PROFILE_NONE)
        return text_format("[%s]", sheet->profile->contexts[at->context].name);
    return strdup(sheet->names[at->function]);
}

char *sheet_place(const struct sheet *sheet, uint32_t file, uint32_t line)
{
    if (file == PROFILE_NONE)
        return strdup("");
    const char *name = text_base_name(sheet->profile->files[file].path);
    return line ? text_format("%s:%s", name, number_plain(line).text) : strdup(name);
}
