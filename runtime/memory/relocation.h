/* Moves the device's copy of resident data when the device is lost: to the host for the child of a
 * fork, and to fresh memory after the program has reset the GPU. */
#ifndef KPAR_MEMORY_RELOCATION_H
#define KPAR_MEMORY_RELOCATION_H

#include <stdbool.h>

/* These need the memory lock, which the second must still have. */
void kpar_relocation_before_fork(void);
void kpar_relocation_after_fork(bool child);

/* Forgets all that was on the device. Takes the memory lock, unless this thread has it. */
void kpar_relocation_after_reset(void);

/* Before resident data is used: gives it new mirrors, if there has been a reset. Needs the lock. */
void kpar_relocation_settle(void);

#endif
