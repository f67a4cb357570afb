/* Hints to the compiler, for code that runs at every block. */
#ifndef EMUPROF_BASE_HINTS_H
#define EMUPROF_BASE_HINTS_H

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))

#endif
