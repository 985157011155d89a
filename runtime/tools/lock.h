/* The lock under which tools run. It guards all of tools/, profiler/ and tuner/, and comes after
 * the memory lock. */
#ifndef KPAR_TOOLS_LOCK_H
#define KPAR_TOOLS_LOCK_H

#include <stdbool.h>

/* Recursive, since callbacks may call kpar. */
void kpar_tools_lock(void);
void kpar_tools_unlock(void);

/* Lets go of the lock until kpar_tools_wake. False if `seconds` pass first, or if a callback is
 * running on this thread. */
bool kpar_tools_sleep(int seconds);
void kpar_tools_wake(void);

/* In the child: a thread that it does not have may have held the lock. */
void kpar_tools_lock_after_fork(void);

#endif
