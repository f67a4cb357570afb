/*
 * Without optimisation, every epilogue sets SP from the frame pointer.
 *
 * like coroutines.c
 */
#include "coroutines.c"
