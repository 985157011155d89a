/* Memory that is lent to a call which would not fault on it: a system call, or a message of MPI's.
 * It is not guarded until the loan ends. Thread-safe, also before the runtime has started. */
#ifndef KPAR_COHERENCE_LOANS_H
#define KPAR_COHERENCE_LOANS_H

#include "support/ranges.h"

/* A borrower is any number that tells a call from all others in progress, such as the address of
 * one of its variables. This one keeps its loans until the memory is freed. */
enum { KPAR_FOR_GOOD = 1 };

/* The caller must then open the pages, if this says that some are guarded. */
bool kpar_loans_add(struct kpar_extent extent, uintptr_t borrower);

/* Returns whether it had any. With a `heir`, they go on in that one's name. */
bool kpar_loans_end(uintptr_t borrower, uintptr_t heir);

/* Those that lie within memory which is being freed. */
void kpar_loans_end_in(struct kpar_extent extent);

/* It is held only for moments, and never while the device is asked for anything. */
void kpar_loans_lock(void);
void kpar_loans_unlock(void);

/* Needs that lock. The first stretch of these pages that is lent; empty if none is. */
struct kpar_extent kpar_first_lent(struct kpar_extent pages);

#endif
