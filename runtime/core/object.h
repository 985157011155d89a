/* A piece of the address space that a pointer may roam in. */
#ifndef KPAR_CORE_OBJECT_H
#define KPAR_CORE_OBJECT_H

#include "support/ranges.h"

enum kpar_object_kind {
  KPAR_OBJECT_BLOCK,    /* from the heap */
  KPAR_OBJECT_VARIABLE, /* named by the translator */
  KPAR_OBJECT_SECTION,  /* resident bytes of something whose extent is unknown */
  KPAR_OBJECT_GAP,      /* of the stack or a loaded file, between known objects; may hold many */
  KPAR_OBJECT_MAPPING,  /* such a gap elsewhere: parts of it may be unmapped at any moment */
  KPAR_OBJECT_DEVICE,   /* only a GPU reaches it */
  KPAR_OBJECT_SHARED    /* pinned or managed: both sides use it where it is */
};

struct kpar_object {
  struct kpar_extent at;
  enum kpar_object_kind kind;
};

/* Whether a GPU needs a copy of it. */
static inline bool kpar_ordinary(enum kpar_object_kind kind) { return kind < KPAR_OBJECT_DEVICE; }

static inline bool kpar_inexact(enum kpar_object_kind kind) {
  return kind == KPAR_OBJECT_GAP || kind == KPAR_OBJECT_MAPPING;
}

#endif
