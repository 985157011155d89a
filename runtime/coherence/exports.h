/* Objects whose device address the program has, so that a library may write there at any time.
 * Needs the memory lock. */
#ifndef KPAR_COHERENCE_EXPORTS_H
#define KPAR_COHERENCE_EXPORTS_H

#include "coherence/pages.h"

#include <stdatomic.h>

/* It may be read without the lock. */
extern atomic_bool kpar_any_exported;

/* Returns the object's mirror, which stays from now on; null if the device is full. */
struct kpar_mirror *kpar_export(struct kpar_object object, const char *text);

/* Gives each side what the other has written, and takes the device to write everything again. */
void kpar_exports_settle(void);

/* Opens the extent's pages, and guards those of exported objects no more. */
void kpar_exports_unguard(struct kpar_extent extent);

/* Ends those that overlap the extent. */
void kpar_exports_end(struct kpar_extent extent);

#endif
