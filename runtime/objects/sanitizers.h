/* Learns heap blocks from a sanitizer's hooks, since its allocator comes before kpar's. */
#ifndef KPAR_OBJECTS_SANITIZERS_H
#define KPAR_OBJECTS_SANITIZERS_H

#include <stdbool.h>

/* Returns false if no sanitizer is loaded. */
bool kpar_sanitizer_follow(void);
void kpar_sanitizer_ignore(void);

#endif
