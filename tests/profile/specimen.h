/* Whole profiles for tests: the committed sample, and random ones of any size. */
#ifndef EMUPROF_TESTS_PROFILE_SPECIMEN_H
#define EMUPROF_TESTS_PROFILE_SPECIMEN_H

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

#define SAMPLE_PATH PROJECT_DIR "/tests/profile/samples/version1.emuprof.json"

/* It has every member of the format, with figures small enough to sum by hand. */
void specimen_sample(struct profile *profile);

struct specimen_size {
    uint32_t functions; /* named f0, f1 and so on */
    uint32_t contexts;  /* named t0, t1 and so on */
    uint32_t spans;
    uint32_t depth;
};

/* The profile of a random walk of calls and returns. Its timeline is exact, and it has sites. */
void specimen_random(struct profile *profile, uint64_t seed, struct specimen_size size);

/* What a writer prints, from malloc. */
char *specimen_written(bool (*write)(const struct profile *, FILE *, struct error *),
                       const struct profile *profile);

/* Fails the test unless reading the text fails, with `cause` in the error. */
void specimen_assert_refused(const char *text, const char *cause);

/* The same for a file in which edit[0] is replaced by edit[1]; edit[2] is the cause. */
void specimen_assert_edit_refused(const char *path, const char *const edit[3]);

/* Ends the program if the profile breaks a rule. */
void specimen_check(const struct profile *profile);

#endif
