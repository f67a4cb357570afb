/* Accounts for a terminal or a CI log. */
#include <stdlib.h>

#include "base/numbers.h"
#include "base/text.h"
#include "diff/account.h"

static const enum tone tones[] = {TONE_GOOD, TONE_BAD, TONE_WARNING};

static bool print_lines(const struct terminal *terminal, enum tone tone,
                        const struct sentences *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        if (!terminal_paragraph(terminal, tone, 2, account_plain(lines->items[i])))
            return false;
    }
    return true;
}

static bool print_headline(const struct terminal *terminal, enum verdict verdict, const char *name,
                           const char *headline)
{
    char *marked = text_format("%s%s%s: %s", account_verdict(verdict), name ? " " : "",
                               name ? name : "", headline);
    bool ok = marked && terminal_paragraph(terminal, tones[verdict], 0, account_plain(marked));
    free(marked);
    return ok;
}

static bool print_grid(const struct terminal *terminal, const struct grid *grid)
{
    if (!grid->cells.count)
        return true;
    struct table table = {.columns = grid->columns};
    for (size_t i = 0; i < grid->cells.count; i++)
        table_take(&table, account_plain(grid->cells.items[i]));
    fputc('\n', terminal->out);
    return table_print(&table, terminal) &&
           (!grid->left_out ||
            terminal_paragraph(terminal, TONE_QUIET, 2,
                               text_format("%s more changed; --rows N lists them",
                                           number_grouped(grid->left_out).text)));
}

static bool print_account(const struct terminal *terminal, const struct account *account,
                          const char *name)
{
    bool ok = print_headline(terminal, account->verdict, name, account->headline) &&
              print_lines(terminal, TONE_BAD, &account->broken) &&
              print_lines(terminal, TONE_PLAIN, &account->causes);
    for (size_t i = 0; i < GRIDS; i++)
        ok = ok && print_grid(terminal, &account->grids[i]);
    if (account->caveats.count)
        fputc('\n', terminal->out);
    return ok && print_lines(terminal, TONE_WARNING, &account->caveats);
}

static bool print_summary(const struct terminal *terminal, const struct account *accounts,
                          size_t count)
{
    static const struct column columns[] = {{.title = "Verdict", .is_text = true},
                                            {.title = "Profile", .is_text = true},
                                            {.title = "Result", .is_text = true},
                                            {0}};
    char *tally = account_tally(accounts, count);
    bool ok = tally && print_headline(terminal, account_worst(accounts, count), NULL, tally);
    free(tally);

    struct table table = {.columns = columns};
    for (size_t i = 0; i < count; i++) {
        table_add(&table, account_verdict(accounts[i].verdict));
        table_take(&table, account_plain(accounts[i].name));
        table_take(&table, account_plain(accounts[i].headline));
    }
    fputc('\n', terminal->out);
    return table_print(&table, terminal) && ok;
}

bool account_print_text(const struct account *accounts, size_t count, bool several, FILE *out)
{
    struct terminal terminal = terminal_of(out);
    if (!several)
        return print_account(&terminal, accounts, NULL);
    bool ok = print_summary(&terminal, accounts, count);
    for (size_t i = 0; ok && i < count; i++) {
        if (!account_has_more(&accounts[i]))
            continue;
        fputc('\n', out);
        ok = print_account(&terminal, &accounts[i], accounts[i].name);
    }
    return ok;
}
