/* A full disk, a closed pipe and a kill during writing: a clear error, and no half-written file. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/array.h"
#include "support/support.h"

#define SAVED "saved.emuprof.json"
#define OLD "an older file"
#define EMUPROF(...) ARGUMENTS(EMUPROF_COMMAND, __VA_ARGS__)

enum {
    DISK_SPACE = 1024 /* room for an error, but for no output */
};

static const char *const run_outputs[] = {"out.emuprof.json", "out.speedscope.json", "out.html"};

/* Every command that writes to standard output, less its -o where it has one. */
static const struct writer {
    const char *arguments[6];
    bool takes_path;
} writers[] = {
    {{"report", SAVED, "--format", "text"}, true},
    {{"report", SAVED, "--format", "csv"}, true},
    {{"report", SAVED, "--format", "folded"}, true},
    {{"report", SAVED, "--format", "speedscope"}, true},
    {{"report", SAVED, "--format", "html"}, true},
    {{"report", SAVED, "--format", "callgrind"}, true},
    {{"report", SAVED, "--format", "pprof"}, true},
    {{"report", SAVED, "--format", "perfetto"}, true},
    {{"diff", SAVED, SAVED, "--format", "html"}, true},
    {{"merge", SAVED, SAVED, "-o", "-"}, true},
    {{"diff", SAVED, SAVED, "--format", "json"}, false},
    {{"annotate", SAVED, "draw_line"}, false},
    {{"whatif", FIRMWARE("hello_m4f")}, false},
};

static int set_up(void **state)
{
    scratch_enter(state);
    free(OUTPUT_OF(EMUPROF_COMMAND, "run", FIRMWARE("demo"), "-o", "saved"));
    signal(SIGPIPE, SIG_DFL);
    return setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

static struct command start_writer(const struct writer *writer, const char *path, int out)
{
    const char *arguments[ARRAY_LENGTH(writer->arguments) + 4] = {EMUPROF_COMMAND};
    size_t count = 1;
    for (; writer->arguments[count - 1]; count++)
        arguments[count] = writer->arguments[count - 1];
    arguments[count] = path ? "-o" : NULL;
    arguments[count + 1] = path;
    return command_start(arguments, out);
}

/* A write past the limit then fails as on a full disk, or with SIG_DFL kills the writer there. */
static void limit_files(rlim_t bytes, void (*on_overflow)(int))
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    signal(SIGXFSZ, on_overflow);
    setrlimit(RLIMIT_FSIZE, &limit);
}

static void lift_limit(void)
{
    limit_files(RLIM_INFINITY, SIG_DFL);
}

static void expect_error(struct command *command, const char *label, const char *cause)
{
    command_wait(command);
    if (command->status != 2 || !strstr(command->err, cause))
        fail_msg("%s ended with status %d and no \"%s\":\n%s", label, command->status, cause,
                 command->err);
    command_free(command);
}

static void expect_old(const char *path)
{
    char *text = file_read(path, NULL);
    assert_string_equal(text, OLD);
    free(text);
}

static void write_old_run_outputs(void)
{
    for (size_t i = 0; i < ARRAY_LENGTH(run_outputs); i++)
        file_write_text(run_outputs[i], OLD);
}

static void expect_old_run_outputs(void)
{
    for (size_t i = 0; i < ARRAY_LENGTH(run_outputs); i++)
        expect_old(run_outputs[i]);
}

static void a_full_disk_leaves_the_older_file(void **state)
{
    (void)state;
    for (const struct writer *writer = writers; writer->takes_path; writer++) {
        file_write_text("out", OLD);
        limit_files(DISK_SPACE, SIG_IGN);
        struct command command = start_writer(writer, "out", -1);
        lift_limit();
        expect_error(&command, writer->arguments[3], "emuprof: out: ");
        expect_old("out");
        assert_int_equal(files_remove_drafts(), 0);
    }
}

static void a_kill_during_writing_leaves_the_older_file(void **state)
{
    (void)state;
    for (const struct writer *writer = writers; writer->takes_path; writer++) {
        file_write_text("out", OLD);
        limit_files(DISK_SPACE, SIG_DFL);
        struct command command = start_writer(writer, "out", -1);
        lift_limit();
        command_wait(&command);
        assert_int_equal(command.status, 128 + SIGXFSZ);
        expect_old("out");
        assert_int_equal(files_remove_drafts(), 0);
        command_free(&command);
    }
}

static void a_run_on_a_full_disk_or_killed_leaves_the_older_files(void **state)
{
    (void)state;
    write_old_run_outputs();
    for (int killed = 0; killed < 2; killed++) {
        limit_files(16 * DISK_SPACE, killed ? SIG_DFL : SIG_IGN);
        struct command command = command_start(EMUPROF("run", FIRMWARE("demo"), "-o", "out"), -1);
        lift_limit();
        command_wait(&command);
        assert_int_equal(command.status, killed ? 128 + SIGXFSZ : 2);
        if (!killed)
            assert_contains(command.err, "emuprof: out.emuprof.json: ");
        assert_int_equal(files_remove_drafts(), 0);
        expect_old_run_outputs();
        command_free(&command);
    }
}

static void a_host_outlives_a_full_disk_and_can_report_again(void **state)
{
    (void)state;
    write_old_run_outputs();
    char *messages;
    size_t size;
    emuprof_options options = {.data_path = run_outputs[0],
                               .speedscope_path = run_outputs[1],
                               .html_path = run_outputs[2],
                               .stream = open_memstream(&messages, &size)};
    struct host host;
    host_open(&host, FIRMWARE("hello_m4f"));
    host_profile(&host, &options, true);
    host_run(&host, 0);

    limit_files(DISK_SPACE, SIG_IGN);
    int result = emuprof_report(host.prof);
    lift_limit();
    assert_int_equal(result, -1);
    fflush(options.stream);
    assert_contains(messages, "emuprof: out.emuprof.json: ");
    assert_int_equal(files_remove_drafts(), 0);
    expect_old_run_outputs();

    assert_int_equal(emuprof_report(host.prof), 0);
    free(OUTPUT_OF(EMUPROF_COMMAND, "report", run_outputs[0]));
    host_close(&host);
    fclose(options.stream);
    free(messages);
}

static void expect_errors_writing_to(int out, const char *cause)
{
    for (const struct writer *writer = writers; writer < writers + ARRAY_LENGTH(writers);
         writer++) {
        struct command command = start_writer(writer, NULL, out);
        expect_error(&command, writer->arguments[0], cause);
    }
    close(out);
}

static void a_full_standard_output_is_an_error(void **state)
{
    (void)state;
    int out = open("/dev/full", O_WRONLY);
    if (out < 0)
        skip();
    expect_errors_writing_to(out, "No space left");
}

static int closed_pipe(void)
{
    int ends[2];
    require(pipe(ends) == 0, "no pipe");
    close(ends[0]);
    return ends[1];
}

static void a_closed_pipe_is_an_error(void **state)
{
    (void)state;
    expect_errors_writing_to(closed_pipe(), "Broken pipe");
}

static void a_run_whose_console_is_closed_still_writes_its_profile(void **state)
{
    (void)state;
    write_old_run_outputs();
    int out = closed_pipe();
    struct command command = command_start(EMUPROF("run", FIRMWARE("demo"), "-o", "out"), out);
    close(out);
    command_wait(&command);
    assert_in_range(command.status, 0, 2);
    assert_true(files_equal(run_outputs[0], SAVED));
    command_free(&command);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_disk_leaves_the_older_file),
        cmocka_unit_test(a_kill_during_writing_leaves_the_older_file),
        cmocka_unit_test(a_run_on_a_full_disk_or_killed_leaves_the_older_files),
        cmocka_unit_test(a_host_outlives_a_full_disk_and_can_report_again),
        cmocka_unit_test(a_full_standard_output_is_an_error),
        cmocka_unit_test(a_closed_pipe_is_an_error),
        cmocka_unit_test(a_run_whose_console_is_closed_still_writes_its_profile),
    };
    return cmocka_run_group_tests(tests, set_up, scratch_leave);
}
