/*
 * A comparison put into sentences and tables, which every format then shows. All of their text is
 * marked text: see document/marks.h.
 */
#ifndef EMUPROF_DIFF_FINDINGS_H
#define EMUPROF_DIFF_FINDINGS_H

#include "document/marks.h"
#include "document/table.h"
#include "gate/gate.h"
#include "words/words.h"

enum findings_table {
    TABLE_OF_FUNCTIONS,
    TABLE_OF_CONTEXTS,
    TABLE_OF_FRAMES,
    FINDINGS_TABLES
};

/* They hold no pointer into the diff, so it can be freed before the next comparison. */
struct findings {
    enum gate_verdict verdict;
    bool compared;
    char *name;
    char *headline;
    struct sentences broken; /* limits */
    struct sentences causes;
    struct table tables[FINDINGS_TABLES];
    size_t rows_left_out[FINDINGS_TABLES];
    char *frames_title; /* of the column for the metric */
    struct sentences caveats;
    bool failed; /* memory ran out */
};

struct findings_options {
    size_t rows;
    bool inlines;
    const char *budget_path;
};

/* Gives false without memory. The findings may be freed either way. */
bool findings_make(struct findings *findings, const struct diff *diff,
                   const struct findings_options *options);
void findings_free(struct findings *findings);

/* "PASS", "FAIL" or "CANNOT COMPARE" */
const char *findings_verdict(enum gate_verdict verdict);

enum gate_verdict findings_worst(const struct findings *all, size_t count);

/*
 * Prints for a terminal, or as Markdown for a comment. With `several`, an overview comes first. It
 * takes the findings' tables, and fails only without memory.
 */
bool findings_print(struct findings *all, size_t count, bool several, bool is_comment, FILE *out,
                    struct error *error);

#endif
