/* Moves the device's copy of resident data when the device is lost: to the host for the child of a
 * fork, and to fresh memory after the program has reset the GPU. Needs the memory lock. */
#ifndef KPAR_COHERENCE_RELOCATION_H
#define KPAR_COHERENCE_RELOCATION_H

#include <stdbool.h>

/* The lock must be kept from the first to the second. */
void kpar_relocation_before_fork(void);
void kpar_relocation_after_fork(bool child);

/* Forgets all that was on the device. */
void kpar_relocation_after_reset(void);

/* Before resident data is used: gives it new mirrors, if there has been a reset. */
void kpar_relocation_settle(void);

#endif
