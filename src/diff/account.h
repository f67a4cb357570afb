/* A comparison put into words and tables, which the text, Markdown and HTML forms all show. */
#ifndef EMUPROF_DIFF_ACCOUNT_H
#define EMUPROF_DIFF_ACCOUNT_H

#include "diff/diff.h"
#include "document/table.h"
#include "words/words.h"

/* An account's strings hold no control characters but these, which stand round each name. */
#define NAME_OPEN "\001"
#define NAME_CLOSE "\002"

/* In place of a name for which memory ran out. An account that would hold it has failed. */
#define NAME_LOST "\003"

enum grid_kind {
    GRID_FUNCTIONS,
    GRID_CONTEXTS,
    GRID_FRAMES,
    GRIDS
};

struct grid {
    const struct column *columns;
    struct sentences cells; /* row by row */
    size_t left_out;        /* rows */
};

/* It outlives its diff. */
struct account {
    enum verdict verdict;
    bool compared;
    char *name;
    char *headline;
    struct sentences broken; /* limits */
    struct sentences causes;
    struct grid grids[GRIDS];
    struct sentences caveats;
    bool failed; /* memory ran out */
};

struct account_options {
    size_t rows;
    bool inlines;
    const char *budget_path;
};

/* Gives false without memory. The account may be freed either way. */
bool account_make(struct account *account, const struct diff *diff,
                  const struct account_options *options);
void account_free(struct account *account);

/* "PASS", "FAIL" or "CANNOT COMPARE" */
const char *account_verdict(enum verdict verdict);

/* A copy from malloc without the marks round names, or NULL. */
char *account_plain(const char *text);

/* Appends the headline and every sentence, as plain text. Gives false without memory. */
bool account_summary(const struct account *account, struct sentences *summary);

/* Whether, among several, it needs more than its line in the summary. */
bool account_has_more(const struct account *account);

/* Both give false without memory. */
bool account_print_text(const struct account *accounts, size_t count, bool several, FILE *out);
bool account_print_markdown(const struct account *accounts, size_t count, bool several, FILE *out);

/* Of several: the worst verdict, and a headline from malloc. */
enum verdict account_worst(const struct account *accounts, size_t count);
char *account_tally(const struct account *accounts, size_t count);

#endif
