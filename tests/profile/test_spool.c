#include <jansson.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/json_writer.h"
#include "support/support.h"

/* Enough, and of such lengths, that the buffer's end falls in every kind of value. */
static void jansson_reads_back_what_was_spooled(void **state)
{
    (void)state;
    enum {
        ROUNDS = 3000,
        LONG = 3 * sizeof((struct spool *)0)->bytes
    };
    static const char *const texts[] = {"", "plain", "a\"b\\c", "tab\t\x01\x7f", "größer → 😀"};
    static char plain[LONG];
    static char escaped[LONG];
    memset(plain, 'x', LONG - 1);
    memset(escaped, '\n', LONG - 1);

    json_t *expected = json_pack("[ss]", plain, escaped);
    struct spool spool = {.out = tmpfile()};
    spool_text(&spool, "[");
    spool_string(&spool, plain);
    spool_text(&spool, ",");
    spool_string(&spool, escaped);
    for (size_t i = 0; i < ROUNDS * ARRAY_LENGTH(texts); i++) {
        const char *text = texts[i % ARRAY_LENGTH(texts)];
        json_int_t number = INT64_MAX >> i % 64;
        json_array_append_new(expected, json_pack("[sI]", text, number));
        spool_text(&spool, ",[");
        spool_string(&spool, text);
        spool_text(&spool, ",");
        spool_number(&spool, (uint64_t)number);
        spool_text(&spool, "]");
    }
    spool_text(&spool, "]");
    assert_true(spool_flush(&spool));

    rewind(spool.out);
    json_t *read = json_loadf(spool.out, 0, NULL);
    assert_true(json_equal(read, expected));
    json_decref(read);
    json_decref(expected);
    fclose(spool.out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(jansson_reads_back_what_was_spooled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
