/*
 * Thumb-1 has its own longjmp.
 *
 * like longjmp.c
 */
#include "longjmp.c"
