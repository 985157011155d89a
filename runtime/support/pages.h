/* Extents, rounded to pages of memory. */
#ifndef KPAR_SUPPORT_PAGES_H
#define KPAR_SUPPORT_PAGES_H

#include "support/ranges.h"

#include <unistd.h>

static inline size_t kpar_page_bytes(void) {
#ifdef __x86_64__
  return 4096;
#else
  return (size_t)getpagesize();
#endif
}

static inline uintptr_t kpar_page_of(uintptr_t address) { return address & -kpar_page_bytes(); }

/* The pages that lie wholly in it. */
static inline struct kpar_extent kpar_pages_within(struct kpar_extent extent) {
  return (struct kpar_extent){kpar_round_up(extent.start, kpar_page_bytes()),
                              kpar_page_of(extent.end)};
}

/* The pages that hold any of it. */
static inline struct kpar_extent kpar_pages_round(struct kpar_extent extent) {
  uintptr_t end = kpar_min(extent.end, -kpar_page_bytes());
  return (struct kpar_extent){kpar_page_of(extent.start), kpar_round_up(end, kpar_page_bytes())};
}

#endif
