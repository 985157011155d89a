/* Arrays that grow, and can be sorted. */
#include "support/list.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *kpar_list_grow(void *items, size_t *capacity, size_t total, size_t item_size) {
  *capacity = total > 2 * *capacity ? total + 8 : 2 * *capacity;
  return kpar_resized(items, *capacity, item_size);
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
