/* Lends resident data to a kernel that runs on the host in the GPU's place. Needs the memory lock,
 * which must be kept from the beginning of a loan to its end. */
#ifndef KPAR_MEMORY_LOANS_H
#define KPAR_MEMORY_LOANS_H

#include <kpar/launch.h>
#include <stdbool.h>

/* Of what the frame touches, or of `everything`. Null if none of that is resident. */
struct kpar_loan *kpar_loan_begin(bool everything);
void kpar_loan_end(struct kpar_loan *loan);

#endif
