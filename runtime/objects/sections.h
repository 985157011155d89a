/* Stack and static memory that may be guarded because a directive or a kernel has named it, and so
 * has shown that it is the program's data. Needs the memory lock. */
#ifndef KPAR_OBJECTS_SECTIONS_H
#define KPAR_OBJECTS_SECTIONS_H

#include "support/list.h"
#include "support/ranges.h"

#include <pthread.h>

struct kpar_section {
  struct kpar_extent at;
  const void *scope; /* that it ends with; null for static memory */
  pthread_t thread;  /* whose stack it is on */
};

extern struct kpar_sections {
  KPAR_LIST(struct kpar_section) list;
} kpar_sections;

/* The first and the last page of a section are copied at every launch, which takes as long as
 * copying this many bytes in one piece. */
enum { KPAR_SMALLEST_SECTION = 32 << 10 };

/* Adds it, unless it is smaller, or is listed already. */
void kpar_sections_note(struct kpar_extent at, const void *scope);

/* The section that has the most bytes in common with the extent; empty if none has any. */
struct kpar_extent kpar_section_in(struct kpar_extent extent);

#endif
