/* What host_watch.c shares with the probes in host_marks.c. */
#ifndef KPAR_DEPENDENCES_HOST_MARKS_H
#define KPAR_DEPENDENCES_HOST_MARKS_H

#include <kpar/watch.h>

/* After its table, a host's watch has so many tags of pages that have been copied. */
enum { KPAR_COPIED_TAGS = 1 << 15 };

static inline kpar_word *kpar_copied_tags(const struct kpar_watch *watch) {
  return (kpar_word *)(watch->pages + (1UL << watch->page_bits));
}

static inline char *kpar_page_copy(const struct kpar_watch *watch, unsigned long page) {
  return (char *)&watch->first_values[page * KPAR_PAGE_CELLS];
}

#endif
