/* Two sketched profiles, compared in memory. */
#ifndef EMUPROF_TESTS_DIFF_COMPARISON_H
#define EMUPROF_TESTS_DIFF_COMPARISON_H

#include "diff/findings.h"
#include "profile/sketch.h"
#include "support/support.h"

struct comparison {
    struct diff diff;
    struct diff_options options;
    struct profile *base; /* both may be altered until it is judged */
    struct profile *new;
    char *text; /* the result as the command would print it */
};

struct comparison *comparison_new(const char *base, const char *new);

/* `budget` may be NULL. A rule that matches nothing makes it VERDICT_CANNOT. */
enum gate_verdict comparison_judge(struct comparison *comparison, const char *budget);

/* Judges it, checks the verdict and a part of the text, and frees it. */
void comparison_expect(struct comparison *comparison, const char *budget, enum gate_verdict verdict,
                       const char *part);

void comparison_free(struct comparison *comparison);

/* Gives the profile frames of these lengths, one after another from its start. */
void sketch_frames(struct profile *profile, const uint64_t *lengths, size_t count);

/* Saves a sketch as a profile file. */
void sketch_file(const char *path, const char *text);

/* Random lines for sketch_profile, from malloc. Names, files and suffixes often collide. */
char *sketch_at_random(uint64_t *seed);

#endif
