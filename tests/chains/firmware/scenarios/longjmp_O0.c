/*
 * Without optimisation, every epilogue sets SP from the frame pointer.
 *
 * like longjmp.c
 */
#include "longjmp.c"
