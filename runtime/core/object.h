/* A piece of the address space that a pointer may roam in. */
#ifndef KPAR_CORE_OBJECT_H
#define KPAR_CORE_OBJECT_H

#include "support/ranges.h"

enum kpar_object_kind {
  KPAR_OBJECT_BLOCK,    /* from the heap */
  KPAR_OBJECT_VARIABLE, /* named by the translator */
  KPAR_OBJECT_GAP,      /* of the stack or a loaded file, between known objects; may hold many */
  KPAR_OBJECT_MAPPING,  /* such a gap elsewhere: parts of it may be unmapped at any moment */
  KPAR_OBJECT_DEVICE,   /* only a GPU reaches it */
  KPAR_OBJECT_SHARED    /* pinned or managed: both sides use it where it is */
};

struct kpar_object {
  struct kpar_extent at;
  enum kpar_object_kind kind;
  /* The whole pages in this may be guarded. It is empty, or the object with the padding or the slab
   * that kpar has given it, or else what a data directive has named. */
  struct kpar_extent span;
  bool padded;   /* no memory but kpar's own adjoins it */
  bool constant; /* nothing can write it */
};

/* Whether a GPU needs a copy of it. */
static inline bool kpar_ordinary(enum kpar_object_kind kind) { return kind < KPAR_OBJECT_DEVICE; }

static inline bool kpar_inexact(enum kpar_object_kind kind) {
  return kind == KPAR_OBJECT_GAP || kind == KPAR_OBJECT_MAPPING;
}

#endif
