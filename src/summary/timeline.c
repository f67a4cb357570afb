/* The boot timeline: each phase with a bar that shows when it ran. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "query/phases.h"
#include "summary/builder.h"

enum {
    USUAL_CELLS = 32,
    LEAST_CELLS = 16,
    ROOM_FOR_THE_REST = 68
};

static size_t cell_count_for(size_t width)
{
    if (width == SIZE_MAX)
        return USUAL_CELLS;
    size_t count = width > ROOM_FOR_THE_REST ? (width - ROOM_FOR_THE_REST) * 2 / 3 : 0;
    return (size_t)fmin(fmax((double)count, LEAST_CELLS), PHASES_MOST_CELLS);
}

static void add_bar(struct table *table, const struct phase *phase, size_t cell_count)
{
    static const char *const heights[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    char bar[PHASES_MOST_CELLS * sizeof "█"];
    char *end = bar;
    for (size_t i = 0; i < cell_count; i++) {
        double eighths = phase->cells[i] < 1e-9 ? 0 : fmax(1, round(phase->cells[i] * 8));
        end = stpcpy(end, heights[(size_t)fmin(eighths, 8)]);
    }
    table_add(table, bar);
}

/* Names the wrappers that were passed through only by the last of them. */
static char *label_of(const struct report *report, const struct phase *phase, bool has_parts)
{
    if (phase->node == PROFILE_NONE)
        return strdup("(other contexts)");
    const struct profile_node *nodes = report->profile->nodes;
    char *top = report_node_name(report, phase->node);
    const char *joint = "";
    const char *last = "";
    if (phase->opened != phase->node && has_parts) {
        bool is_child = nodes[phase->opened].parent == phase->node;
        joint = is_child ? " › " : " › … › ";
        last = report->names[nodes[phase->opened].function];
    }
    char *label =
        top ? text_format("%*s%s%s%s", (int)phase->level * 2, "", top, joint, last) : NULL;
    free(top);
    return label;
}

static void print_heading(struct report *report, uint32_t index, uint64_t busy)
{
    const struct profile_core *core = &report->profile->cores[index];
    bool several = report->profile->core_count > 1;
    bool has_idle = totals_of_core(&report->totals, report->profile, index).total > busy;
    bool sampled = core->timeline.resolution > 1;
    char *title =
        text_format("Boot timeline%s%s", several ? " of " : "", several ? core->name : "");
    char *remark =
        text_format("%s%s%s%s", has_idle ? "idle left out" : "", has_idle && sampled ? "; " : "",
                    sampled ? "start and bars sampled, one in " : "",
                    sampled ? number_grouped(core->timeline.resolution).text : "");
    document_heading(&report->document, title, remark);
    free(title);
    free(remark);
}

static void print_phases(struct report *report, const struct phases *phases, size_t cell_count)
{
    struct table table = {.columns = {
                              {"start", .spare = 2},
                              {report->unit, .spare = 1},
                              {"share", .tone = TONE_BOLD},
                              {"", .tone = TONE_ACCENT},
                              {"phase", .is_text = true},
                          }};
    for (size_t i = 0; i < phases->count; i++) {
        const struct phase *phase = &phases->items[i];
        table_count_if(&table, phase->start != UINT64_MAX, phase->start);
        table_count(&table, phase->busy);
        table_figure(&table, number_percent(phase->busy, phases->busy));
        add_bar(&table, phase, cell_count);
        table_take(&table, label_of(report, phase, i + 1 < phases->count && phase[1].parent == i));
    }
    document_table(&report->document, &table);
}

void report_add_timelines(struct report *report)
{
    size_t cell_count = cell_count_for(report->width);
    for (uint32_t core = 0; core < report->profile->core_count; core++) {
        if (!report->profile->cores[core].timeline.span_count)
            continue;
        struct phases phases;
        report->document.failed |=
            !phases_find(&phases, report->profile, &report->totals, core, cell_count);
        if (phases.count) {
            print_heading(report, core, phases.busy);
            print_phases(report, &phases, cell_count);
        }
    }
}
