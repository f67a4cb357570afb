#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output_file.h"
#include "support/support.h"

static bool write_text(const void *text, FILE *out, struct error *error)
{
    fputs(text, out);
    return strcmp(text, "half") != 0 || error_set(error, "gave up");
}

static void expect_folder(const char *names, const char *text)
{
    char *listing = OUTPUT_OF("ls", "-A");
    char *contents = file_read("out", NULL);
    assert_string_equal(listing, names);
    assert_string_equal(contents, text);
    free(listing);
    free(contents);
}

static void a_failed_write_leaves_the_old_file(void **state)
{
    (void)state;
    struct error error;
    assert_true(output_file_write("out", write_text, "old", &error));
    assert_true(output_file_check("out", &error));
    assert_false(output_file_write("out", write_text, "half", &error));
    assert_string_equal(error.message, "gave up");
    expect_folder("out\n", "old");
}

static void a_link_and_the_permissions_stay(void **state)
{
    (void)state;
    struct error error;
    struct stat status;
    file_write_text("out", "old");
    assert_true(chmod("out", 0640) == 0 && symlink("out", "link") == 0);
    assert_true(output_file_write("link", write_text, "new", &error));
    expect_folder("link\nout\n", "new");
    assert_true(stat("out", &status) == 0 && (status.st_mode & 0777) == 0640);
    assert_false(output_file_spares("link", "out", &error));
}

static void what_cannot_be_written_is_named(void **state)
{
    (void)state;
    struct error error;
    assert_false(output_file_check("missing/out", &error));
    assert_string_equal(error.message, "missing/out: cannot write: No such file or directory");
    assert_false(output_file_check(".", &error));
    assert_string_equal(error.message, ".: cannot write: Is a directory");
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_failed_write_leaves_the_old_file),
        IN_SCRATCH(a_link_and_the_permissions_stay),
        IN_SCRATCH(what_cannot_be_written_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
