/* Accounts for a terminal or a CI log. */
#include <stdlib.h>

#include "base/text.h"
#include "diff/account.h"
#include "document/document.h"

static const enum tone tones[] = {TONE_GOOD, TONE_BAD, TONE_WARNING};

static void add_lines(struct document *document, enum tone tone, const struct sentences *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        document_add(document, PART_PARAGRAPH, tone, 2, lines->items[i]);
}

static void add_headline(struct document *document, enum verdict verdict, const char *name,
                         const char *headline)
{
    char *marked = headline ? text_format("%s%s%s: %s", account_verdict(verdict), name ? " " : "",
                                          name ? name : "", headline)
                            : NULL;
    document_add(document, PART_PARAGRAPH, tones[verdict], 0, marked);
    free(marked);
}

static void add_grid(struct document *document, const struct grid *grid)
{
    if (!grid->cells.count)
        return;
    struct table table = {0};
    for (const struct column *column = grid->columns; column->title; column++)
        table_add_column(&table, *column);
    for (size_t i = 0; i < grid->cells.count; i++)
        table_add_marked(&table, grid->cells.items[i]);
    document_gap(document);
    document_table(document, &table);
    if (grid->left_out)
        document_say(document, TONE_QUIET, 2, "%s more changed; --rows N lists them",
                     number_grouped(grid->left_out).text);
}

static void add_account(struct document *document, const struct account *account, const char *name)
{
    add_headline(document, account->verdict, name, account->headline);
    add_lines(document, TONE_BAD, &account->broken);
    add_lines(document, TONE_PLAIN, &account->causes);
    for (size_t i = 0; i < GRIDS; i++)
        add_grid(document, &account->grids[i]);
    if (account->caveats.count)
        document_gap(document);
    add_lines(document, TONE_WARNING, &account->caveats);
}

static void add_several(struct document *document, const struct account *accounts, size_t count)
{
    char *tally = account_tally(accounts, count);
    add_headline(document, account_worst(accounts, count), NULL, tally);
    free(tally);

    struct table table = {.columns = {{"Verdict", .is_text = true},
                                      {"Profile", .is_text = true},
                                      {"Result", .is_text = true}}};
    for (size_t i = 0; i < count; i++) {
        table_add(&table, account_verdict(accounts[i].verdict));
        table_add_marked(&table, accounts[i].name);
        table_add_marked(&table, accounts[i].headline);
    }
    document_gap(document);
    document_table(document, &table);
    for (size_t i = 0; i < count; i++) {
        if (!account_has_more(&accounts[i]))
            continue;
        document_gap(document);
        add_account(document, &accounts[i], accounts[i].name);
    }
}

bool account_print_text(const struct account *accounts, size_t count, bool several, FILE *out)
{
    struct document document = {0};
    if (several)
        add_several(&document, accounts, count);
    else
        add_account(&document, accounts, NULL);
    struct terminal terminal = terminal_of(out);
    struct error error;
    return document_print(&document, &terminal, &error);
}
