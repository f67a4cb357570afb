/* A page with no script: for each candidate, a small plot of each measure, all on one scale. */
#include <math.h>
#include <stdlib.h>

#include "report/html_assets.h"
#include "whatif/render.h"

/* In the plot's own units. */
enum {
    WIDTH = 380,
    HEIGHT = 132,
    LEFT = 12,
    RIGHT = WIDTH - 34,
    TOP = 20,
    BOTTOM = HEIGHT - 24,
    LABEL_RISE = 8
};

static const char style[] =
    "main { max-width: 1100px; margin: 0 auto; padding: 16px; overflow-wrap: anywhere; }\n"
    "h1 { font-size: 18px; margin: 0; } h2 { font: 600 13px var(--mono); margin: 0; }\n"
    "p, figcaption { color: var(--muted); margin: 4px 0; }\n"
    ".remark { color: var(--text); background: var(--warning); padding: 4px 8px; }\n"
    "section { display: flex; flex-wrap: wrap; gap: 4px 24px; margin-top: 10px; padding: 10px 14px;"
    " background: var(--panel); border-radius: 6px; }\n"
    "header { flex: 1 1 180px; } figure { flex: 2 1 280px; max-width: 420px; margin: 0; }\n"
    "line { stroke: var(--line); } .zero { stroke: var(--muted); stroke-dasharray: 3 3; }\n"
    "polyline { fill: none; stroke: var(--accent); stroke-width: 2; }\n"
    "circle { fill: var(--accent); }\n"
    "text { fill: var(--text); font-size: 11px; text-anchor: middle; paint-order: stroke;"
    " stroke: var(--panel); stroke-width: 3; } .axis { fill: var(--muted); }\n";

struct scale {
    double low;
    double high;
};

static void print_escaped(const char *text, FILE *out)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>')
            fputs(*text == '<' ? "&lt;" : "&gt;", out);
        else if (*text == '&' || *text == '"')
            fputs(*text == '&' ? "&amp;" : "&quot;", out);
        else
            fputc(*text, out);
    }
}

static void print_element(const char *opening, const char *text, const char *closing, FILE *out)
{
    fputs(opening, out);
    print_escaped(text, out);
    fputs(closing, out);
}

/* At least one percent tall, so that nothing is not drawn as something. */
static struct scale scale_of(const struct whatif *whatif, enum whatif_measure measure)
{
    struct scale scale = measure == MEASURE_LATENCY ? (struct scale){-1, 0} : (struct scale){0, 1};
    for (size_t i = 0; i < whatif->candidate_count; i++) {
        for (size_t j = 0; j < WHATIF_SPEEDUPS; j++) {
            double value = whatif_value(&whatif->candidates[i].effects[j], measure);
            scale = (struct scale){fmin(scale.low, value), fmax(scale.high, value)};
        }
    }
    return scale;
}

static int x_of(unsigned speedup)
{
    return LEFT + (RIGHT - LEFT) * (int)speedup / 100;
}

static int y_of(struct scale scale, double value)
{
    return BOTTOM - (int)lround((BOTTOM - TOP) * (value - scale.low) / (scale.high - scale.low));
}

static void print_point(unsigned speedup, double value, struct scale scale, FILE *out)
{
    int x = x_of(speedup);
    int y = y_of(scale, isnan(value) ? 0 : value);
    fprintf(out, "<text class=\"axis\" x=\"%d\" y=\"%d\">%u%%</text>", x, HEIGHT - 6, speedup);
    if (!isnan(value))
        fprintf(out, "<circle cx=\"%d\" cy=\"%d\" r=\"3\"/>", x, y);
    fprintf(out, "<text x=\"%d\" y=\"%d\">%s</text>\n", x, y - LABEL_RISE,
            whatif_percent(value).text);
}

static void print_plot(const struct whatif_candidate *candidate, enum whatif_measure measure,
                       struct scale scale, FILE *out)
{
    int zero = y_of(scale, 0);
    fprintf(out, "<svg viewBox=\"0 0 %d %d\">\n", WIDTH, HEIGHT);
    for (size_t i = 0; i < WHATIF_SPEEDUPS; i++)
        fprintf(out, "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/>", x_of(whatif_speedups[i]),
                x_of(whatif_speedups[i]), TOP, BOTTOM);
    fprintf(out, "<line class=\"zero\" x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/>\n", LEFT, RIGHT,
            zero, zero);
    fprintf(out, "<polyline points=\"%d,%d", LEFT, zero);
    for (size_t i = 0; i < WHATIF_SPEEDUPS; i++) {
        double value = whatif_value(&candidate->effects[i], measure);
        if (!isnan(value))
            fprintf(out, " %d,%d", x_of(whatif_speedups[i]), y_of(scale, value));
    }
    fputs("\"/>\n", out);
    for (size_t i = 0; i < WHATIF_SPEEDUPS; i++)
        print_point(whatif_speedups[i], whatif_value(&candidate->effects[i], measure), scale, out);
    fputs("</svg>", out);
}

static void print_candidates(const struct whatif *whatif, FILE *out)
{
    const struct scale scales[] = {scale_of(whatif, MEASURE_LATENCY),
                                   scale_of(whatif, MEASURE_THROUGHPUT)};
    for (size_t i = 0; i < whatif->candidate_count; i++) {
        const struct whatif_candidate *candidate = &whatif->candidates[i];
        print_element("<section><header><h2>", candidate->name, "</h2>", out);
        print_element("<p>", number_percent(candidate->self, whatif->instructions).text,
                      " of the instructions</p></header>\n", out);
        for (size_t measure = 0; measure < whatif_measure_count(whatif); measure++) {
            fprintf(out, "<figure><figcaption>%s</figcaption>",
                    whatif_measure_title(whatif, measure));
            print_plot(candidate, measure, scales[measure], out);
            fputs("</figure>\n", out);
        }
        fputs("</section>\n", out);
    }
}

bool whatif_write_html(const void *subject, FILE *out, struct error *error)
{
    const struct whatif *whatif = subject;
    struct sentences remarks = {0};
    char *summary = whatif_summary(whatif);
    bool is_fine = summary && whatif_remarks(&remarks, whatif);
    if (is_fine) {
        fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
              out);
        print_element("<title>What if: ", words_firmware(&whatif->profile), "</title>\n", out);
        fprintf(out, "<style>\n%s%s</style>\n<main>\n<h1>What is worth speeding up</h1>\n",
                (const char *)html_theme_style, style);
        print_element("<p>", summary, "</p>\n", out);
        fprintf(out,
                "<p>Each plot shows the change when one %s's own instructions cost 10, 25, 50 "
                "and 100%% fewer ticks, while timers keep their pace.</p>\n",
                whatif_grains[whatif->grain]);
        for (size_t i = 0; i < remarks.count; i++)
            print_element("<p class=\"remark\">", remarks.items[i], "</p>\n", out);
        print_candidates(whatif, out);
        fputs("</main>\n</html>\n", out);
    }
    free(summary);
    sentences_free(&remarks);
    return is_fine || error_no_memory(error);
}
