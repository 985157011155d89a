/* Large calls of memset and memcpy, carried out where the data is. They take the memory lock. */
#ifndef KPAR_COHERENCE_BULK_H
#define KPAR_COHERENCE_BULK_H

#include <stdbool.h>
#include <stddef.h>

/* Each does nothing, and returns false, if none of the memory is guarded. */
bool kpar_bulk_fill(void *to, int byte, size_t bytes);
bool kpar_bulk_copy(void *to, const void *from, size_t bytes);

#endif
