/* Which of the loaded files can be trusted with guarded memory. */
#ifndef KPAR_OBJECTS_LIBRARIES_H
#define KPAR_OBJECTS_LIBRARIES_H

#include "support/ranges.h"

/* Whether the address is in the runtime or in one of the system's own libraries. What those
 * allocate is never guarded. Thread-safe. */
bool kpar_is_system_code(uintptr_t address);

/* The same, or in a file that needs no check: a known library, one that only such a library uses,
 * or one that KPAR_TRUST names. */
bool kpar_is_vouched_code(uintptr_t address);

/* Before a call of dlopen from that address. Thread-safe. */
void kpar_note_loading(const char *path, uintptr_t caller);

/* Whether some file may use the program's memory without a fault and without a wrapper. If so, it
 * gives the cause and the cure. */
bool kpar_find_hazard(char *why, size_t size);

#endif
