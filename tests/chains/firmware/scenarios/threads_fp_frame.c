/*
 * Threads start with a basic frame and are then stacked with the FP state.
 *
 * with exc_return 0xffffffe1
 * with only mark
 * [worker] x4
 *   worker
 *     descend x3
 *       mark x3
 * [worker#2] x3
 *   worker
 *     descend x3
 *       mark x2
 *       descend x3
 *         mark x2
 */
#include "shared_entry.h"
