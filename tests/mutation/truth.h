/* What a recipe's work costs, counted without emuprof. */
#ifndef EMUPROF_TESTS_MUTATION_TRUTH_H
#define EMUPROF_TESTS_MUTATION_TRUTH_H

#include "mutation/recipe.h"

/* Instructions over FRAMES frames. */
struct truth {
    uint64_t job_a;
    uint64_t job_b;
    uint64_t report; /* 0 for firmware that never gets there */
    uint64_t chores;
};

/* Calls each job of the recipe's ELF on a bare Unicorn, and counts what runs. */
struct truth truth_of(const struct recipe *recipe);

static inline uint64_t truth_sum(struct truth truth)
{
    return truth.job_a + truth.job_b + truth.report + truth.chores;
}

#endif
