/* Profiles for tests, from a few lines of text. Anything wrong fails the test. */
#ifndef EMUPROF_TESTS_PROFILE_SKETCH_H
#define EMUPROF_TESTS_PROFILE_SKETCH_H

#include "profile/profile.h"

/*
 * Each line is a chain, a space and a weight, then optionally " calls=N" and " idle":
 *
 *     [boot];main;init@uart.c 120 calls=3
 *     [SysTick];SysTick_Handler 8
 *
 * The lines in order are the timeline, and those with one chain add up. A node's calls are 1
 * unless a line gives them. "name@file" gives a function its file, and "(folded)" is a FOLD. The
 * context "boot" is the boot thread, one that begins with a capital is an exception, and any other
 * is a thread. There is one image and one core, and the firmware exited.
 */
void sketch_profile(struct profile *profile, const char *text);

/* The index of "name" or "name@file", and of the node at a chain, written as above. */
uint32_t sketch_function(const struct profile *profile, const char *name);
uint32_t sketch_node(const struct profile *profile, const char *chain);

#endif
