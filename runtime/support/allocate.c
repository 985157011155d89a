/* Allocation that ends the program when it fails. */
#include "support/allocate.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

static void *checked(void *memory, size_t bytes) {
  if (!memory) kpar_fail("out of host memory: %zu more bytes are needed", bytes);
  return memory;
}

void *kpar_zeroed(size_t bytes) { return checked(calloc(1, bytes ? bytes : 1), bytes); }

char *kpar_duplicate(const char *text) { return checked(strdup(text), strlen(text) + 1); }

void *kpar_resized(void *items, size_t count, size_t item_size) {
  return checked(reallocarray(items, count, item_size), count * item_size);
}
