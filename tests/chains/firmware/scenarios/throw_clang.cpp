/*
 * Clang lays out its landing pads differently.
 *
 * like throw.cpp
 */
#include "throw.cpp"
