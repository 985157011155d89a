/* Arrays that grow, and can be sorted. */
#include "support/list.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *kpar_list_grow(void *items, size_t *capacity, size_t total, size_t item_size) {
  *capacity = total > 2 * *capacity ? total + 8 : 2 * *capacity;
  return kpar_resized(items, *capacity, item_size);
}

/* An insertion sort, until it has taken more steps than a few stray items would need. A table that
 * lies after its rows is one such. */
void kpar_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  enum { SMALL = 64 };
  char *bytes = items, held[SMALL];
  size_t steps = 0, most = size > SMALL ? 0 : 2 * count + 16;
  for (size_t i = 1; i < count; i++) {
    char *item = bytes + i * size, *place = item;
    for (; place > bytes && compare(place - size, item) > 0; place -= size)
      if (++steps > most) {
        qsort(items, count, size, compare);
        return;
      }
    if (place == item) continue;
    memcpy(held, item, size);
    memmove(place + size, place, (size_t)(item - place));
    memcpy(place, held, size);
  }
}

int kpar_by_address(const void *left, const void *right) {
  uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
  return (a > b) - (a < b);
}
