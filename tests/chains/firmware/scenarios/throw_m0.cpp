/*
 * Thumb-1 has its own way to restore the registers for a landing pad.
 *
 * like throw.cpp
 */
#include "throw.cpp"
