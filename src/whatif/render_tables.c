#include <math.h>
#include <string.h>

#include "base/text.h"
#include "document/table.h"
#include "summary/tables.h"
#include "whatif/render.h"

static bool print_measure(const struct whatif *whatif, enum whatif_measure measure,
                          const struct terminal *terminal)
{
    struct number titles[WHATIF_SPEEDUPS];
    struct column columns[WHATIF_SPEEDUPS + 3] = {{"share", .spare = 2, .tone = TONE_QUIET}};
    for (size_t i = 0; i < WHATIF_SPEEDUPS; i++) {
        snprintf(titles[i].text, sizeof titles[i].text, "at %u%%", whatif_speedups[i]);
        columns[1 + i] = (struct column){titles[i].text, .spare = i < WHATIF_RANKING,
                                         .tone = i == WHATIF_RANKING ? TONE_BOLD : TONE_PLAIN};
    }
    columns[1 + WHATIF_SPEEDUPS] = (struct column){whatif_grains[whatif->grain], .is_text = true};

    struct table table = {.columns = columns};
    for (size_t i = 0; i < whatif->candidate_count; i++) {
        const struct whatif_candidate *candidate = &whatif->candidates[i];
        table_add(&table, number_percent(candidate->self, whatif->instructions).text);
        for (size_t j = 0; j < WHATIF_SPEEDUPS; j++)
            table_add(&table, whatif_percent(whatif_value(&candidate->effects[j], measure)).text);
        table_add(&table, candidate->name);
    }
    fputc('\n', terminal->out);
    bool has_title = terminal_paragraph(terminal, TONE_BOLD, 0,
                                        text_format("%s, if one %s's own instructions cost less",
                                                    whatif_measure_title(whatif, measure),
                                                    whatif_grains[whatif->grain]));
    return table_print(&table, terminal) && has_title;
}

bool whatif_write_text(const void *subject, FILE *out, struct error *error)
{
    const struct whatif *whatif = subject;
    struct terminal terminal = terminal_of(out);
    bool is_fine = terminal_paragraph(&terminal, TONE_PLAIN, 0, whatif_summary(whatif));
    for (size_t i = 0; is_fine && i < whatif_measure_count(whatif); i++)
        is_fine = print_measure(whatif, i, &terminal);

    struct sentences remarks = {0};
    is_fine = is_fine && whatif_remarks(&remarks, whatif);
    if (remarks.count > 0)
        fputc('\n', out);
    for (size_t i = 0; is_fine && i < remarks.count; i++)
        is_fine = terminal_paragraph(&terminal, TONE_WARNING, 0, strdup(remarks.items[i]));
    sentences_free(&remarks);
    return is_fine || error_no_memory(error);
}

static void print_field(double value, FILE *out)
{
    fprintf(out, "%s,", isnan(value) ? "" : number_fixed(value, 4).text);
}

bool whatif_write_csv(const void *subject, FILE *out, struct error *error)
{
    const struct whatif *whatif = subject;
    bool is_fine = true;
    fputs("function,speedup,latency_change,throughput_change,self,problem\n", out);
    for (size_t i = 0; i < whatif->candidate_count; i++) {
        const struct whatif_candidate *candidate = &whatif->candidates[i];
        for (size_t j = 0; j < WHATIF_SPEEDUPS; j++) {
            const struct whatif_effect *effect = &candidate->effects[j];
            is_fine &= csv_print_text(candidate->name, out);
            fprintf(out, ",%u,", whatif_speedups[j]);
            print_field(effect->latency, out);
            print_field(effect->throughput, out);
            fprintf(out, "%s,", number_plain(candidate->self).text);
            is_fine &= csv_print_text(effect->problem ? effect->problem : "", out);
            fputc('\n', out);
        }
    }
    return is_fine || error_no_memory(error);
}
