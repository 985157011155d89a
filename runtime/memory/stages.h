/* The stages that frame.c takes a launch's memory through, in order. One that returns false has
 * declined the launch. */
#ifndef KPAR_MEMORY_STAGES_H
#define KPAR_MEMORY_STAGES_H

#include "memory/frame.h"

/* arguments.c: lists the roots and reads their values. */
void kpar_arguments_read(struct kpar_launch *launch);

/* An error if the kernel would change what a path has read. */
void kpar_arguments_check_paths(void);

/* Puts the device's pointers in place of the host's among those values. */
void kpar_values_translate(const struct kpar_cells *cells);

/* replays.c: if the kernel was launched with these pointers before, in the same era, and nothing
 * had to travel, the later stages are skipped. An era ends when any memory moves or goes. */
unsigned long kpar_replay_era(void);
bool kpar_replay(const struct kpar_kernel *kernel, unsigned long era);
void kpar_replay_record(const struct kpar_kernel *kernel, unsigned long era);

/* walk.c: follows pointers from the roots, and lists touches and cells. */
void kpar_walk(bool with_memos);

/* memos.c: a walk that stayed in resident memory need not be repeated until that changes. Recalling
 * adds its uses to the frame. Recording comes after placement. */
bool kpar_memo_recall(uintptr_t pointer, const struct kpar_layout *layout, unsigned root);
void kpar_memo_record(const struct kpar_touch *first, const struct kpar_touch *end);
void kpar_walk_record_memos(void);

/* placement.c: touches that overlap make a span, which is contiguous on the device. */
struct kpar_span {
  struct kpar_extent at;
  size_t first, end; /* its touches, in kpar_placement.order */
  unsigned flags;
  enum { KPAR_UNPLACED, KPAR_MIRRORED, KPAR_KEPT, KPAR_PACKED } home;
  uintptr_t shift;
  size_t padding;
  struct kpar_kept *kept;
};

struct kpar_ranked {
  uintptr_t key;
  size_t index;
};

struct kpar_placement {
  KPAR_LIST(struct kpar_ranked) order; /* the ordinary touches, by address */
  KPAR_LIST(struct kpar_span) spans;   /* by address */
};

extern struct kpar_placement kpar_placement;

/* Finds the spans, and widens mirrors to hold those that are partly resident. */
bool kpar_spans_find(void);

/* Gives every touch its shift. */
bool kpar_spans_place(void);

/* The host's pointer for one that the kernel has stored. */
uintptr_t kpar_host_pointer(uintptr_t device);

void kpar_spans_release(void);

static inline struct kpar_touch *kpar_ordered_touch(size_t rank) {
  return &kpar_frame.touches.items[kpar_placement.order.items[rank].index];
}

/* kept.c: small objects that kernels only read stay on the device between launches. */
enum { KPAR_KEPT_BYTES = 64 << 10, KPAR_KEPT_SLOTS = 64 };
struct kpar_kept *kpar_kept_find(struct kpar_extent extent, const char *text, uintptr_t *shift);

/* Returns whether the device needs `image`, and assumes that it will get it. */
bool kpar_kept_refresh(struct kpar_kept *kept, const char *image);

/* After a reset of the device. */
void kpar_kept_forget(void);

/* shipment.c: moves what is not resident. */
bool kpar_ship_out(void);
bool kpar_ship_back(void); /* returns whether anything came */

#endif
