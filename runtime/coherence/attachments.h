/* Pointers in guarded pages. Needs the memory lock.
 *
 * The device's copy holds host pointers, except in the slots that some kernel has followed. Those
 * are attached, as OpenACC says: they hold device pointers, until their bytes are wanted for
 * anything else. */
#ifndef KPAR_COHERENCE_ATTACHMENTS_H
#define KPAR_COHERENCE_ATTACHMENTS_H

#include "support/list.h"
#include "support/ranges.h"

/* A place that holds a pointer which a kernel follows. */
struct kpar_slot {
  uintptr_t address;      /* in host memory, or an offset in a launch's values */
  uintptr_t host, device; /* the pointer, as each side has it */
  size_t access;          /* the launch's, by which it is translated */
  unsigned group;         /* see launch/walk.c */
  bool stored;            /* the kernel may change it */
};

struct kpar_slots {
  KPAR_LIST(struct kpar_slot) list;
};

struct kpar_attachment {
  uintptr_t address;
  uintptr_t host, device;
  unsigned group;
  bool followed, stored; /* by the launch in progress */
  bool dead;             /* it goes at the next merge */
};

/* The first within the extent, or null; and the next before `end`. */
struct kpar_attachment *kpar_first_attachment(struct kpar_extent extent);
struct kpar_attachment *kpar_next_attachment(struct kpar_attachment *attachment, uintptr_t end);

#define KPAR_EACH_ATTACHMENT(attachment, extent)                                                   \
  for (struct kpar_attachment * (attachment) = kpar_first_attachment(extent); (attachment);        \
       (attachment) = kpar_next_attachment(attachment, (extent).end))

static inline bool kpar_any_attached(struct kpar_extent extent) {
  return kpar_first_attachment(extent) != NULL;
}

/* If the slot is attached, gives the host pointer that it stands for. */
bool kpar_attached_pointer(uintptr_t slot, uintptr_t *host);

/* Turns a copy of the device's bytes for `extent` into what they stand for. */
void kpar_attachments_hide(char *copy, struct kpar_extent extent);

/* These change the device's copy at the next flush. The slots must be in order of address, and
 * count as followed until then. */
void kpar_attach(const struct kpar_slots *slots);
void kpar_detach(struct kpar_extent extent);
void kpar_detach_one(struct kpar_attachment *attachment);
void kpar_attachments_flush(void);

/* Learns what the kernel has stored in them. Waits for it. */
void kpar_attachments_collect(uintptr_t (*to_host)(void *context, uintptr_t device), void *context);

/* For bytes whose copy on the device is stale from now on. */
void kpar_attachments_drop(struct kpar_extent extent);

#endif
