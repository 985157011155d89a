/* Allocation that ends the program when it fails. */
#ifndef KPAR_SUPPORT_ALLOCATE_H
#define KPAR_SUPPORT_ALLOCATE_H

#include <stddef.h>

void *kpar_zeroed(size_t bytes);
char *kpar_duplicate(const char *text);
void *kpar_resized(void *items, size_t count, size_t item_size);

#endif
