/* Arrays that grow, and can be sorted. */
#ifndef KPAR_SUPPORT_LIST_H
#define KPAR_SUPPORT_LIST_H

#include "support/allocate.h"

/* Zeroed, a list is empty. */
#define KPAR_LIST(type)                                                                            \
  struct {                                                                                         \
    type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                  \
    size_t count, capacity;                                                                        \
  }

/* Makes room for `total` items. Pointers to items do not survive it. */
#define KPAR_RESERVE(list, total)                                                                  \
  ((list).capacity < (total) ? (void)((list).items = (__typeof__((list).items))kpar_list_grow(     \
                                          (void *)(list).items, &(list).capacity, total,           \
                                          sizeof(__typeof__(*(list).items))))                      \
                             : (void)0)

/* A new last item, as an lvalue. */
#define KPAR_APPEND(list) (*(KPAR_RESERVE(list, (list).count + 1), &(list).items[(list).count++]))

/* The list must not grow meanwhile. */
#define KPAR_EACH(item, list)                                                                      \
  for (__typeof__((list).items + 0)(item) = (list).items,                                          \
                                 item##_end = (list).count ? (item) + (list).count : (item);       \
       (item) != item##_end; (item)++)

#define KPAR_SORT(list, compare)                                                                   \
  kpar_sort((void *)(list).items, (list).count, sizeof(__typeof__(*(list).items)), compare)

void *kpar_list_grow(void *items, size_t *capacity, size_t total, size_t item_size);

/* As qsort, but quick when the items are few, or nearly in order. */
void kpar_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* Orders structs whose first member is a uintptr_t. */
int kpar_by_address(const void *left, const void *right);

#endif
