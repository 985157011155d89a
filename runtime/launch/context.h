/* All that is known of the launch in progress. launch.c hands it from step to step, under the
 * memory lock. Its lists keep their room from one launch to the next. */
#ifndef KPAR_LAUNCH_CONTEXT_H
#define KPAR_LAUNCH_CONTEXT_H

#include "coherence/attachments.h"
#include "coherence/pages.h"
#include "coherence/transfer.h"
#include "gpu/kernels.h"
#include "gpu/reports.h"
#include "launch/layout.h"

#define KPAR_NO_ACCESS SIZE_MAX

/* Where the walk starts: an argument of the kernel, or a global of a function that it calls. */
struct kpar_root {
  const struct kpar_argument *argument;
  struct kpar_operand operand;
  size_t value;   /* offset in `values` of what the kernel is given */
  size_t bytes;   /* of that */
  uintptr_t path; /* where a path was read; 0 if nowhere */
  size_t access;  /* a target's, unless the host is to store the result */
  void *in, *out; /* a target's two pointer parameters */
};

/* Memory that one pointer reaches. */
struct kpar_access {
  struct kpar_object object; /* or the part of it that is used */
  uintptr_t pointer;
  const struct kpar_layout *layout; /* null if its pointers need no look */
  unsigned flags;                   /* 0: it only has to lie with its neighbours */
  unsigned root;
  unsigned group;             /* its position in `groups`, plus one; or 0 */
  bool doubtful;              /* the pointer may be garbage */
  bool restless;              /* see kpar_is_restless */
  uintptr_t shift;            /* device address less host address, once it is placed */
  struct kpar_extent garbage; /* the hull of its slots that hold neither a pointer nor null */
};

/* A pointer, and how the kernel uses what it points to. */
struct kpar_cache_key {
  uintptr_t pointer;
  const struct kpar_shape *shape;
  size_t bytes;   /* 0 for a pointer; for a named object, 1 more than its operand has */
  long low, high; /* the shape's range, if the walk goes by it */
};

/* Accesses of one kind to neighbouring pages of one mirror. */
struct kpar_need {
  struct kpar_object part;
  unsigned flags;
  const char *text;
  unsigned long generation; /* of the mirror, in the launch cache */
};

struct kpar_needs {
  KPAR_LIST(struct kpar_need) list;
};

/* All that lies beyond one pointer into memory that can stay on the device. */
struct kpar_group {
  struct kpar_cache_key key;
  size_t first, end; /* its accesses */
  size_t entry;      /* the one that translates the pointer */
  bool loose;        /* it holds a pointer to no object */
};

/* Memory that a root uses, by the address that the kernel sees. */
struct kpar_footprint {
  struct kpar_extent at;
  unsigned flags, root;
};

struct kpar_footprints {
  KPAR_LIST(struct kpar_footprint) list;
};

/* The least distance between pointers of two shapes that lead into one object. */
enum { KPAR_MOST_GAPS = 4 };
struct kpar_row_gaps {
  unsigned count; /* one more than there is room for, if there are too many */
  struct kpar_row_gap {
    const struct kpar_shape *lower, *upper;
    size_t bytes;
  } items[KPAR_MOST_GAPS];
};

struct kpar_hit {
  struct kpar_cache_entry *entry;
  const struct kpar_row_gaps *gaps;
  const struct kpar_footprints *exact; /* of which it has listed only hulls */
  unsigned long serial;                /* new for each entry that is stored */
  unsigned root;
};

/* How far the footprints of one root reach. */
struct kpar_frontier {
  uintptr_t used, written;
};

/* Accesses that overlap, and so must be contiguous on the device. */
struct kpar_cluster {
  struct kpar_extent at;
  struct kpar_extent span; /* holds theirs */
  size_t first, end;       /* its accesses, in `by_address` */
  unsigned flags;
  enum { KPAR_UNPLACED, KPAR_MIRRORED, KPAR_READ_ONLY, KPAR_TEMPORARY } home;
  uintptr_t shift;
  size_t padding;
  struct kpar_read_only *read_only;
};

/* An entry of a list that orders another. */
struct kpar_ranked {
  uintptr_t key;
  size_t index;
};

/* Bytes that are sent for this launch alone. */
struct kpar_copy {
  struct kpar_piece piece;
  bool written;
  struct kpar_read_only *read_only;
  const struct kpar_slot *slots, *slots_end; /* the pointers in it */
  char *after; /* where it is fetched to, if it has pointers that may have changed */
};

enum kpar_purpose {
  KPAR_TO_SEND,    /* for the GPU */
  KPAR_TO_INSPECT, /* what a device kernel would reach */
  KPAR_TO_VET      /* what a host kernel is seen to reach */
};

struct kpar_launch_context {
  struct kpar_launch *launch;
  struct kpar_kernel_state *kernel;
  enum kpar_purpose purpose;

  /* arguments.c */
  KPAR_LIST(struct kpar_root) roots; /* the kernel's arguments come first */
  KPAR_LIST(char) values;
  bool has_paths;
  KPAR_LIST(void *) zeros; /* blocks that stand in for targets that do not exist */

  /* ranges.c */
  const long *ranges; /* two offsets for each: the first byte, and past the last; or two zeros */

  /* cache.c */
  KPAR_LIST(struct kpar_hit) hits;

  /* walk.c */
  KPAR_LIST(struct kpar_access) accesses;
  struct kpar_slots value_slots, slots;
  KPAR_LIST(struct kpar_group) groups;
  KPAR_LIST(struct kpar_footprint) footprints;
  struct kpar_findings {
    bool cached;   /* the cache stood for part of the walk */
    bool narrow;   /* it goes by every range, and so makes no more groups */
    bool misled;   /* the cache stood for one use of a slot, and another does not fit with it */
    bool unsuited; /* the walk has declined the launch */
    bool stores;   /* the kernel may store a pointer in some slot */
    bool opaque;   /* it may reach memory that is not listed */
    bool awkward;  /* it has a pointer that cannot be translated in a mirror */
    bool shares;   /* it uses memory that the host may touch as soon as the launch returns */
    size_t visits; /* of slots */
  } found;
  KPAR_LIST(size_t) pending; /* accesses whose pointers are still to be followed */
  struct kpar_seen *seen;    /* a hash table of the accesses */
  size_t seen_slots;
  unsigned long walks;

  /* placement.c */
  KPAR_LIST(struct kpar_ranked) by_address; /* the accesses of ordinary memory */
  KPAR_LIST(struct kpar_cluster) clusters;  /* by address */
  KPAR_LIST(struct kpar_ranked) ranking;    /* of the clusters */
  struct kpar_needs needs;
  size_t largest_element;
  void *temporary; /* the one allocation for all clusters that go no further than this launch */
  size_t temporary_bytes;

  /* pointers.c: the slots in what is copied, and in guarded pages */
  struct kpar_slots sent_slots, resident_slots;
  bool independent; /* each group would want the same attachments on its own */

  /* copies.c */
  KPAR_LIST(struct kpar_copy) copies; /* by host address */
  struct kpar_pieces pieces;
  char *images; /* what was sent, so that changes can be told */
  size_t image_bytes;

  /* aliasing.c */
  KPAR_LIST(struct kpar_frontier) frontiers; /* for each root */

  struct kpar_gpu_parameters parameters;
  struct kpar_output output;
};

static inline void *kpar_root_value(const struct kpar_launch_context *context,
                                    const struct kpar_root *root) {
  return context->values.items + root->value;
}

static inline const char *kpar_access_text(const struct kpar_launch_context *context,
                                           const struct kpar_access *access) {
  return context->roots.items[access->root].argument->text;
}

static inline struct kpar_access *kpar_access_by_address(const struct kpar_launch_context *context,
                                                         size_t rank) {
  return &context->accesses.items[context->by_address.items[rank].index];
}

#endif
