/* Reading and writing the program's memory without regard for its objects. */
#ifndef KPAR_SUPPORT_BYTES_H
#define KPAR_SUPPORT_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The C library's own memcpy. A sanitizer's would object to the red zones in a stack, and to the
 * other threads' halves of a block. */
extern void *(*kpar_raw_copy)(void *to, const void *from, size_t bytes);
void kpar_raw_copy_start(void);

/* As a raw copy, but pages of `from` that have been unmapped give zeros. */
void kpar_careful_copy(char *to, const char *from, size_t bytes);

static inline uintptr_t kpar_load_pointer(const void *slot) {
  uintptr_t value;
  kpar_raw_copy(&value, slot, sizeof value);
  return value;
}

/* Stores each byte of `after` that differs from `before` in `to`, and touches no other. */
void kpar_store_changes(char *to, const char *before, const char *after, size_t bytes);

#endif
