/* The parts that firmware is put together from. The test reads this file too. */
#ifndef MUTATION_PARTS_H
#define MUTATION_PARTS_H

#define WAIT_SPIN 0
#define WAIT_BY_CALL 1
#define WAIT_SIXTEEN_FLAGS 2
#define WAIT_MASKING 3
#define WAIT_SLEEP 4
#define WAIT_MASKED_SLEEP 5
#define WAIT_EARLY_RETURN 6
#define WAIT_WATCHDOG 7
#define WAIT_TIMEOUT 8    /* counts its passes, to give up */
#define WAIT_LOAD_METER 9 /* counts them in a variable */
#define WAITS 10

#define LOOP_PACED 0   /* each frame begins a fixed time after the one before */
#define LOOP_DELAYED 1 /* a fixed time after that ended */
#define LOOP_FREE 2    /* at once */
#define LOOP_EVENTS 3  /* when the timer's handler has set a flag */
#define LOOP_HANDLER 4 /* half of the work runs in that handler */
#define LOOPS 5

#define KERNEL_NONE 0
#define KERNEL_COOPERATIVE 1
#define KERNEL_PREEMPTIVE 2
#define KERNEL_IDLE_HOOK 3 /* preemptive, and half of the work runs in its idle hook */
#define KERNELS 4

#define END_EXIT 0
#define END_BREAKPOINT 1
#define END_STOP_ADDRESS 2
#define END_SPIN 3     /* in the function that did the work, while the timer runs on */
#define END_SLEEP 4    /* in a function of its own */
#define END_NO_TIMER 5 /* the same, with the timer stopped */
#define END_WAITING 6  /* it waits as before, for work that never comes */
#define END_NEVER 7
#define ENDS 8

#define HANG_SPIN 1
#define HANG_SLEEP 2
#define HANG_WAITING 3
#define HANG_ERROR_HANDLER 4
#define HANG_MASKED 5

#define FRAMES 8
#define LATE_TICKS 40        /* the pause before the last piece of work */
#define CHORE_INSTRUCTIONS 4 /* in each pass of the main loop's own work */

#endif
