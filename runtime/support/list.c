/* Growing arrays, and allocation that ends the program when it fails. */
#include "support/list.h"

#include "error.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory, size_t bytes) {
  if (!memory) kpar_fail("out of host memory: %zu more bytes are needed", bytes);
  return memory;
}

void *kpar_list_grow(void *items, size_t *capacity, size_t total, size_t item_size) {
  *capacity = total > 2 * *capacity ? total + 8 : 2 * *capacity;
  return checked(reallocarray(items, *capacity, item_size), *capacity * item_size);
}

void kpar_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  enum { FEW = 8, SMALL = 64 };
  char *bytes = items, held[SMALL];
  for (size_t i = 1; i < count; i++)
    for (char *item = bytes + i * size; item > bytes && compare(item - size, item) > 0;
         item -= size) {
      if (count > FEW || size > SMALL) {
        qsort(items, count, size, compare);
        return;
      }
      memcpy(held, item, size);
      memcpy(item, item - size, size);
      memcpy(item - size, held, size);
    }
}

int kpar_by_address(const void *left, const void *right) {
  uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
  return (a > b) - (a < b);
}

void *kpar_zeroed(size_t bytes) { return checked(calloc(1, bytes ? bytes : 1), bytes); }

char *kpar_duplicate(const char *text) { return checked(strdup(text), strlen(text) + 1); }
