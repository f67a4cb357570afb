/* Accounts for a pull-request comment or a job summary. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "diff/account.h"

enum {
    MOST_BYTES = 60000 /* GitHub takes comments of up to 65,536 characters */
};

static const char *const signs[] = {"✅", "❌", "⚠️"};

/* Once it is full, the page takes no more lines but those that close what is open. */
struct page {
    FILE *out;
    size_t size;
    bool cut;
};

static void put_bytes(struct page *page, const char *bytes, size_t size)
{
    page->size += fwrite(bytes, 1, size, page->out);
}

static void put(struct page *page, const char *markup)
{
    put_bytes(page, markup, strlen(markup));
}

/* Whether a line that holds this much text may still be begun. An entity takes up to 8 bytes. */
static bool has_room(struct page *page, size_t text_size)
{
    page->cut |= page->size + 8 * text_size > MOST_BYTES;
    return !page->cut;
}

static void put_escaped(struct page *page, const char *text, size_t size)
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
static void put_name(struct page *page, const char *name, size_t size)
{
    bool simple = strcspn(name, "`|\\") >= size;
    put(page, simple ? "`" : "<code>");
    (simple ? put_bytes : put_escaped)(page, name, size);
    put(page, simple ? "`" : "</code>");
}

static void put_text(struct page *page, const char *text)
{
    for (bool name = false; *text; name = !name) {
        size_t size = strcspn(text, NAME_OPEN NAME_CLOSE);
        (name ? put_name : put_escaped)(page, text, size);
        text += size + (text[size] != '\0');
    }
}

static void put_list(struct page *page, const char *bullet, const struct sentences *lines)
{
    for (size_t i = 0; i < lines->count && has_room(page, strlen(lines->items[i])); i++) {
        put(page, bullet);
        put_text(page, lines->items[i]);
        put(page, "\n");
    }
}

static void put_row(struct page *page, const char *const *cells, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(cells[i]);
    if (!has_room(page, size))
        return;
    for (size_t i = 0; i < count; i++) {
        put(page, "| ");
        put_text(page, cells[i]);
        put(page, " ");
    }
    put(page, "|\n");
}

static void put_grid(struct page *page, const struct grid *grid)
{
    if (!grid->cells.count || page->cut)
        return;
    size_t width = 0;
    put(page, "\n");
    for (; grid->columns[width].title; width++) {
        put(page, "| ");
        put(page, grid->columns[width].title);
        put(page, " ");
    }
    put(page, "|\n");
    for (size_t i = 0; i < width; i++)
        put(page, grid->columns[i].is_text ? "|:--" : "|--:");
    put(page, "|\n");
    for (size_t i = 0; i < grid->cells.count; i += width)
        put_row(page, (const char *const *)&grid->cells.items[i], width);
    if (grid->left_out && !page->cut) {
        put(page, "\n");
        put(page, number_grouped(grid->left_out).text);
        put(page, " more changed.\n");
    }
}

static void put_heading(struct page *page, enum verdict verdict, const char *name,
                        const char *headline)
{
    put(page, name ? "\n#### " : "### ");
    put(page, signs[verdict]);
    put(page, " ");
    put_text(page, name ? name : "emuprof");
    put(page, " ");
    put(page, account_verdict(verdict));
    put(page, verdict == VERDICT_CANNOT ? "\n\n" : ": ");
    put_text(page, headline);
    put(page, "\n");
}

/* A reviewer needs the tables of a change that passed only on request. */
static void put_account(struct page *page, const struct account *account, const char *name)
{
    put_heading(page, account->verdict, name, account->headline);
    if (account->broken.count || account->causes.count || account->caveats.count)
        put(page, "\n");
    put_list(page, "- ❌ ", &account->broken);
    put_list(page, "- ", &account->causes);
    put_list(page, "- ⚠️ ", &account->caveats);

    bool folded = false;
    for (size_t i = 0; i < GRIDS && account->verdict == VERDICT_PASS; i++)
        folded |= account->grids[i].cells.count > 0;
    put(page, folded ? "\n<details><summary>What changed</summary>\n" : "");
    for (size_t i = 0; i < GRIDS; i++)
        put_grid(page, &account->grids[i]);
    put(page, folded ? "\n</details>\n" : "");
}

/* The gravest come first, so that a page that is cut has them. */
static bool put_several(struct page *page, const struct account *accounts, size_t count)
{
    char *tally = account_tally(accounts, count);
    if (!tally)
        return false;
    put_heading(page, account_worst(accounts, count), NULL, tally);
    free(tally);

    put(page, "\n| | Profile | Result |\n|:--|:--|:--|\n");
    for (int verdict = VERDICT_CANNOT; verdict >= VERDICT_PASS; verdict--) {
        for (const struct account *account = accounts; account < accounts + count; account++) {
            if ((int)account->verdict == verdict)
                put_row(page, (const char *[]){signs[verdict], account->name, account->headline},
                        3);
        }
    }
    for (const struct account *account = accounts; account < accounts + count; account++) {
        if (account_has_more(account) &&
            has_room(page, strlen(account->name) + strlen(account->headline)))
            put_account(page, account, account->name);
    }
    return true;
}

bool account_print_markdown(const struct account *accounts, size_t count, bool several, FILE *out)
{
    struct page page = {.out = out};
    bool ok = true;
    if (several)
        ok = put_several(&page, accounts, count);
    else
        put_account(&page, accounts, NULL);
    if (page.cut)
        put(&page, "\nThe rest did not fit in a comment; `--format text` shows it all.\n");
    return ok;
}
