/*
 * Threads are started from SVC, and each keeps its own chain through shared code.
 *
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
