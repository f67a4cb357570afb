/*
 * Runs each firmware in firmware/scenarios, and compares its profile with what its first comment
 * expects. After a paragraph of prose, that comment holds:
 *
 *   at LABEL: ACTION [ARGUMENT]   a cue for the host (board.h)
 *   with OPTION VALUE             idle REGEX, only FUNCTION, exc_return BITS or symbols none
 *   [boot]                        the tree (outline.h), up to a blank line
 *   = MEASURE                     a line that outline_measures must give
 *   like FILE                     all that another scenario's comment holds
 */
#include <glob.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "chains/board.h"
#include "chains/outline.h"
#include "file/file.h"
#include "support/support.h"

#define SCENARIOS PROJECT_DIR "/tests/chains/firmware/scenarios"

enum {
    EXCEPTION_NMI = 2,
    MOST_CUES = 16,
    MOST_TEXT = 2048
};

struct scenario {
    struct board_plan plan;
    struct cue cues[MOST_CUES];
    char firmware[1024];
    char idle[64];
    char only[64];
    char like[64];
    char tree[MOST_TEXT];
    char measures[MOST_TEXT];
};

static void append_line(char *text, const char *line)
{
    size_t used = strlen(text);
    assert_true(snprintf(text + used, MOST_TEXT - used, "%s\n", line) < (int)(MOST_TEXT - used));
}

static void read_line(struct scenario *scenario, const char *line)
{
    struct board_plan *plan = &scenario->plan;
    struct cue *cue = &scenario->cues[plan->cue_count];
    char value[32];
    if (line[0] == '[' || line[0] == ' ') {
        append_line(scenario->tree, line);
    } else if (line[0] == '=') {
        append_line(scenario->measures, line + 2);
    } else if (sscanf(line, "at %31[^: ]: %7s %31s", cue->label, cue->action, cue->argument) > 1) {
        assert_true(++plan->cue_count < MOST_CUES);
    } else if (sscanf(line, "with idle %63s", scenario->idle) == 1) {
        plan->options.idle = scenario->idle;
    } else if (sscanf(line, "with exc_return %31s", value) == 1) {
        plan->exc_return = (uint32_t)strtoul(value, NULL, 0);
    } else if (strcmp(line, "with symbols none") == 0) {
        plan->symbols = "stripped.elf";
        free(OUTPUT_OF(STRIP, "-o", plan->symbols, plan->firmware));
    } else if (sscanf(line, "with only %63s", scenario->only) != 1) {
        sscanf(line, "like %63s", scenario->like);
    }
}

static void read_comment(struct scenario *scenario, const char *name)
{
    char path[1024];
    snprintf(path, sizeof path, SCENARIOS "/%s", name);
    char *text = file_read(path, NULL);
    char *rest;
    for (char *line = strtok_r(text, "\n", &rest); line && strcmp(line, " */") != 0;
         line = strtok_r(NULL, "\n", &rest)) {
        if (strncmp(line, " * ", 3) == 0)
            read_line(scenario, line + 3);
    }
    free(text);
}

static void read_scenario(struct scenario *scenario, const char *name)
{
    *scenario = (struct scenario){.plan = {.firmware = scenario->firmware, .cues = scenario->cues}};
    snprintf(scenario->firmware, sizeof scenario->firmware, FIRMWARE("chains_%.*s"),
             (int)strcspn(name, "."), name);
    read_comment(scenario, name);
    if (scenario->like[0])
        read_comment(scenario, scenario->like);
    assert_int_equal(scenario->tree[0], '[');
}

static void expect_tree(const struct scenario *scenario, const struct profile *profile)
{
    char *tree = outline_tree(profile, scenario->only[0] ? scenario->only : NULL);
    if (strcmp(tree, scenario->tree) != 0) {
        fprintf(stderr, "expected:\n%sgot:\n%s", scenario->tree, tree);
        fail_msg("%s", board_describe(&scenario->plan));
    }
    free(tree);
}

static void expect_measures(const struct scenario *scenario, const struct profile *profile)
{
    char *measures = outline_measures(profile);
    for (const char *line = scenario->measures; *line; line = strchr(line, '\n') + 1) {
        char *whole = strndup(line, strcspn(line, "\n") + 1);
        assert_contains(measures, whole);
        free(whole);
    }
    free(measures);
}

static char *bytes_of(const struct profile *profile)
{
    char *text;
    size_t size;
    struct error error;
    FILE *out = open_memstream(&text, &size);
    assert_true(out && profile_write(profile, out, &error));
    fclose(out);
    return text;
}

/* `first` keeps the first run's file, which every later run must repeat. */
static void run_plainly(const struct scenario *scenario, char **first)
{
    struct profile profile = board_profile(&scenario->plan);
    expect_tree(scenario, &profile);
    expect_measures(scenario, &profile);
    char *bytes = bytes_of(&profile);
    if (!*first)
        *first = strdup(bytes);
    assert_string_equal(bytes, *first);
    free(bytes);
    profile_free(&profile);
}

/* No chain may change if an interrupt comes after every instruction, or every second one. */
static void run_pestered(struct scenario *scenario)
{
    scenario->plan.periodic = EXCEPTION_NMI;
    for (scenario->plan.slice = 1; scenario->plan.slice <= 2; scenario->plan.slice++) {
        struct profile profile = board_profile(&scenario->plan);
        expect_tree(scenario, &profile);
        profile_free(&profile);
    }
    scenario->plan.periodic = 0;
}

static void test_scenario(void **state)
{
    static const size_t slices[] = {0, 1, 2, 3, 7};
    struct scenario scenario;
    struct board_plan *plan = &scenario.plan;
    read_scenario(&scenario, text_base_name(*state));

    char *first = NULL;
    for (int run = 0; run < 2 * MANNERS; run++) {
        plan->wrapped = run % 2 == 0;
        plan->manner = run / 2;
        for (size_t i = 0; i < ARRAY_LENGTH(slices); i++) {
            plan->slice = slices[i];
            run_plainly(&scenario, &first);
        }
        run_pestered(&scenario);
    }
    free(first);
}

/* An argument picks scenarios by a pattern. */
int main(int count, char **arguments)
{
    glob_t found;
    char *pattern = text_format(SCENARIOS "/%s.*", count > 1 ? arguments[1] : "*");
    require(pattern && glob(pattern, 0, NULL, &found) == 0, "no such scenario");
    struct CMUnitTest *tests = array_new(found.gl_pathc, sizeof *tests);
    require(tests, "out of memory");
    for (size_t i = 0; i < found.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){.name = text_base_name(found.gl_pathv[i]),
                                       .test_func = test_scenario,
                                       .initial_state = found.gl_pathv[i]};

    void *folder = NULL;
    scratch_enter(&folder);
    int failures = _cmocka_run_group_tests("scenarios", tests, found.gl_pathc, NULL, NULL);
    scratch_leave(&folder);
    free(tests);
    globfree(&found);
    free(pattern);
    return failures;
}
