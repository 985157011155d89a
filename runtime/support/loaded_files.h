/* Questions about the program and the libraries that are loaded, answered from their ELF headers.
 */
#ifndef KPAR_SUPPORT_LOADED_FILES_H
#define KPAR_SUPPORT_LOADED_FILES_H

#include "support/ranges.h"

/* The readable segment that holds the address. */
bool kpar_segment_at(uintptr_t address, struct kpar_extent *extent);

/* From the first to the last byte of data of the file that holds `address`; of the program if that
 * is null. Code may lie in between. */
struct kpar_extent kpar_file_data(const void *address);

/* Whether the address is in a segment of machine code. */
bool kpar_is_code(uintptr_t address);

/* Whether that same file calls a function of a library. */
bool kpar_file_imports(const void *address, const char *function);

/* Whether any file was linked with -Ofast, and so has switched on flushing as it was loaded. */
bool kpar_linked_with_fast_math(void);

#endif
