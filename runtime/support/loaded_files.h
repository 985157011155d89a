/* Questions about the program and the libraries that are loaded, answered from their ELF headers.
 */
#ifndef KPAR_SUPPORT_LOADED_FILES_H
#define KPAR_SUPPORT_LOADED_FILES_H

#include "support/list.h"
#include "support/ranges.h"

/* The readable segment that holds the address. */
bool kpar_segment_at(uintptr_t address, struct kpar_extent *extent);

/* From the first to the last byte of data of the file that holds `address`; of the program if that
 * is null. Code may lie in between. */
struct kpar_extent kpar_file_data(const void *address);

/* Whether all of the extent is data that the loader leaves writable. */
bool kpar_is_variable_data(struct kpar_extent extent);

/* Whether the address is in a thread-local variable of the calling thread. */
bool kpar_is_thread_local(uintptr_t address);

/* Whether the address is in a segment of machine code. */
bool kpar_is_code(uintptr_t address);

/* Whether that same file calls a function of a library. */
bool kpar_file_imports(const void *address, const char *function);

/* The program, whose path is empty, or a library. It holds until the file is unloaded. */
struct kpar_file {
  const char *path;
  uintptr_t base;
  const void *segments;
  int segment_count;
};

struct kpar_files {
  KPAR_LIST(struct kpar_file) list;
};

/* Appends them in the order of their loading. */
void kpar_list_files(struct kpar_files *files);

/* The path is null if no file holds the address. */
struct kpar_file kpar_file_at(uintptr_t address);

bool kpar_file_holds(const struct kpar_file *file, uintptr_t address);

/* How many have been loaded so far. */
unsigned long kpar_files_loaded(void);

/* Whether the first names the second as a library that it needs. */
bool kpar_file_needs(const struct kpar_file *file, const struct kpar_file *library);

/* The first symbol that the file takes from others and that passes the test, or null. */
const char *kpar_find_import(const struct kpar_file *file, bool (*test)(const char *name));

/* Whether the test holds for any of its segments of machine code. */
bool kpar_any_code(const struct kpar_file *file, bool (*test)(struct kpar_extent code));

/* Whether any file was linked with -Ofast, and so has switched on flushing as it was loaded. */
bool kpar_linked_with_fast_math(void);

#endif
