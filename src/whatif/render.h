/* What-if results as text, CSV and a page. */
#ifndef EMUPROF_WHATIF_RENDER_H
#define EMUPROF_WHATIF_RENDER_H

#include "base/numbers.h"
#include "document/table.h"
#include "whatif/whatif.h"
#include "words/words.h"

enum whatif_measure {
    MEASURE_LATENCY,
    MEASURE_THROUGHPUT
};

/* Each is an output_writer for a struct whatif. */
bool whatif_write_text(const void *subject, FILE *out, struct error *error);
bool whatif_write_csv(const void *subject, FILE *out, struct error *error);
bool whatif_write_html(const void *subject, FILE *out, struct error *error);

/* What the text and the page share. With no frames there is only the first measure. */
size_t whatif_measure_count(const struct whatif *whatif);
const char *whatif_measure_title(const struct whatif *whatif, enum whatif_measure measure);
double whatif_value(const struct whatif_effect *effect, enum whatif_measure measure);

/* "-37.49%", "0%", or "?" where there is no answer. */
struct number whatif_percent(double value);

/* A column for each speed-up, and a candidate's cells in them. */
void whatif_add_speedup_columns(struct table *table);
void whatif_add_effects(struct table *table, const struct whatif_candidate *candidate,
                        enum whatif_measure measure);

/* The baseline, in a sentence from malloc. */
char *whatif_summary(const struct whatif *whatif);

/* Appends why any answer is missing, and what else bears on them all. */
bool whatif_remarks(struct sentences *sentences, const struct whatif *whatif);

#endif
