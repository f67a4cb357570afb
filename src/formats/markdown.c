#include "formats/markdown.h"

#include <ctype.h>

#include "document/marks.h"

enum {
    MOST_BYTES = 60000 /* GitHub takes comments of up to 65,536 characters */
};

struct markdown_page {
    FILE *out;
    size_t size;
    bool cut; /* it is full, and takes nothing more but the end of an open fold */
    bool folded;
};

const char *markdown_sign(enum tone tone)
{
    static const char *const signs[TONE_BAD + 1] = {
        [TONE_GOOD] = "✅", [TONE_WARNING] = "⚠️", [TONE_BAD] = "❌"};
    return signs[tone];
}

static void put_bytes(struct markdown_page *page, const char *bytes, size_t size)
{
    page->size += fwrite(bytes, 1, size, page->out);
}

static void put(struct markdown_page *page, const char *markup)
{
    put_bytes(page, markup, strlen(markup));
}

/* Whether a line that holds this much text may still be begun. An entity takes up to 8 bytes. */
static bool has_room(struct markdown_page *page, size_t text_size)
{
    page->cut |= page->size + 8 * text_size > MOST_BYTES;
    return !page->cut;
}

static void put_escaped(struct markdown_page *page, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bool in_word = i && isalnum((unsigned char)text[i - 1]) && i + 1 < size &&
                       isalnum((unsigned char)text[i + 1]);
        if (text[i] == '@' || text[i] == '#') {
            put(page, text[i] == '@' ? "@&#8203;" : "#&#8203;"); /* no mention, no link */
        } else if (strchr("\\`*[]<>|&~$", text[i]) || (text[i] == '_' && !in_word)) {
            char entity[8];
            snprintf(entity, sizeof entity, "&#%d;", text[i]);
            put(page, entity);
        } else {
            put_bytes(page, &text[i], 1);
        }
    }
}

/* A code span cannot hold these characters in every place, and a code element can. */
static void put_name(struct markdown_page *page, const char *name, size_t size)
{
    bool simple = strcspn(name, "`|\\") >= size;
    put(page, simple ? "`" : "<code>");
    (simple ? put_bytes : put_escaped)(page, name, size);
    put(page, simple ? "`" : "</code>");
}

static void put_text(struct markdown_page *page, const char *text)
{
    for (bool name = false; *text; name = !name) {
        size_t size = strcspn(text, NAME_OPEN NAME_CLOSE);
        (name ? put_name : put_escaped)(page, text, size);
        text += size + (text[size] != '\0');
    }
}

static void put_row(struct markdown_page *page, const struct table *table, size_t first, size_t end)
{
    struct number room;
    size_t size = 0;
    for (size_t cell = first; cell < end; cell++)
        size += strlen(table_cell_text(table, cell, &room));
    if (!has_room(page, size))
        return;
    for (size_t cell = first; cell < end; cell++) {
        put(page, "| ");
        put_text(page, table_cell_text(table, cell, &room));
        put(page, " ");
    }
    put(page, "|\n");
}

static void put_table(struct markdown_page *page, const struct table *table)
{
    size_t columns = table_column_count(table);
    for (size_t i = 0; i < columns; i++) {
        put(page, *table->columns[i].title ? "| " : "|");
        put_text(page, table->columns[i].title);
        put(page, " ");
    }
    put(page, "|\n");
    for (size_t i = 0; i < columns; i++)
        put(page, table->columns[i].is_text ? "|:--" : "|--:");
    put(page, "|\n");
    for (size_t first = 0; columns && first + columns <= table->cell_count; first += columns)
        put_row(page, table, first, first + columns);
}

static void put_line(struct markdown_page *page, const struct document_part *part,
                     const char *opening)
{
    if (!has_room(page, strlen(part->text)))
        return;
    put(page, opening);
    if (markdown_sign(part->tone)) {
        put(page, markdown_sign(part->tone));
        put(page, " ");
    }
    put_text(page, part->text);
    put(page, "\n");
}

static void put_part(struct markdown_page *page, const struct document_part *part)
{
    switch (part->kind) {
    case PART_HEADING:
        put_line(page, part, part->indent ? "#### " : "### ");
        break;
    case PART_PARAGRAPH:
        put_line(page, part, part->indent ? "- " : "");
        break;
    case PART_TABLE:
        put_table(page, part->table);
        break;
    case PART_GAP:
        put(page, "\n");
        break;
    case PART_FOLD:
        put(page, "\n<details><summary>");
        put_text(page, part->text);
        put(page, "</summary>\n");
        page->folded = true;
        break;
    case PART_UNFOLD:
        put(page, page->folded ? "\n</details>\n" : "");
        page->folded = false;
    }
}

bool markdown_print(struct document *document, FILE *out, struct error *error)
{
    struct markdown_page page = {.out = out};
    bool fine = !document->failed;
    for (size_t i = 0; fine && i < document->count; i++) {
        if (!page.cut || document->parts[i].kind == PART_UNFOLD)
            put_part(&page, &document->parts[i]);
    }
    if (page.cut)
        put(&page, "\nThe rest did not fit in a comment; `--format text` shows it all.\n");
    document_free(document);
    return fine || error_no_memory(error);
}
