/* Which side has the current copy of each page. Needs the memory lock, unless it says otherwise.
 *
 * A mirror is device memory that is laid out like a stretch of host memory. It has a state for each
 * page, and the page's protection follows it: the host can read a page only if its copy is current,
 * and write it only if the device's is known to be stale. */
#ifndef KPAR_COHERENCE_PAGES_H
#define KPAR_COHERENCE_PAGES_H

#include "core/object.h"
#include "support/pages.h"
#include "tools/hooks.h"

/* Each is a bit, so that a set of states is their sum. */
enum kpar_page_state {
  KPAR_ON_HOST = 1,   /* not guarded; a launch that cannot guard it copies it both ways */
  KPAR_ON_BOTH = 2,   /* read-only */
  KPAR_ON_DEVICE = 4, /* a kernel may have written it, so the host has no access */
  KPAR_FIXED = 8,     /* on both, and constant, so it needs no guard */
  KPAR_GUARDED = KPAR_ON_BOTH | KPAR_ON_DEVICE
};

/* What one instruction of the host's went on to use, after it had faulted on one page. */
struct kpar_habit {
  uintptr_t instruction, page;
  bool writes;
  struct kpar_extent used;
  unsigned long launch; /* the latest before it */
  unsigned repeats;
};

enum { KPAR_HABITS = 8 };

struct kpar_mirror {
  struct kpar_range range;
  uintptr_t shift; /* device address less host address */
  void *memory;
  size_t bytes;
  char *text;                /* what the program called it first */
  unsigned long used;        /* the latest kpar_memory_turn that needed it */
  unsigned long changed;     /* kpar_page_epoch, when a page last changed its state */
  unsigned long generation;  /* the same, when a pointer into it may have come to lead elsewhere */
  struct kpar_extent tables; /* holds all pointers in it that kernels have followed */
  struct kpar_extent
      garbage; /* the hull of their slots that held no pointer, and are not attached */
  struct kpar_extent filled; /* the hull of the memsets so far; see bulk.c */
  char *twin;                /* see exports.c; null unless the program has its address */
  unsigned rewrites;         /* how often the host has written what the device had only read */
  struct {
    unsigned long launch;
    size_t count, bytes;
  } faults; /* since that launch */
  struct kpar_habit habits[KPAR_HABITS];
  unsigned char states[];
};

/* It changes under the loans' lock too, so either lock will do for reading it. */
extern struct kpar_range *kpar_mirrors;

/* Rises whenever a page changes its state, or a mirror its generation. */
extern _Atomic unsigned long kpar_page_epoch;

#define KPAR_EACH_MIRROR(mirror, extent)                                                           \
  KPAR_EACH_RANGE (struct kpar_mirror, mirror, kpar_mirrors, extent)

static inline struct kpar_mirror *kpar_mirror_at(uintptr_t address) {
  return kpar_range_at(kpar_mirrors, address);
}

static inline void kpar_mirror_renew(struct kpar_mirror *mirror) {
  mirror->generation = ++kpar_page_epoch;
}

/* The first stretch of the extent whose pages share one of the states; empty if there is none. */
struct kpar_extent kpar_first_run(const struct kpar_mirror *mirror, struct kpar_extent extent,
                                  unsigned states);

/* NOLINTBEGIN(bugprone-macro-parentheses): `run` is a declarator */
#define KPAR_EACH_RUN(run, mirror, extent, states)                                                 \
  for (struct kpar_extent run = kpar_first_run(mirror, extent, states); kpar_length(run);          \
       run = kpar_first_run(mirror, (struct kpar_extent){run.end, (extent).end}, states))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Of any mirror. Memory that has none is in no state. */
bool kpar_any_page(struct kpar_extent extent, unsigned states);

/* Opens the way by which guarded pages are filled, and returns whether it works. */
bool kpar_pages_start(void);

enum kpar_host_use {
  KPAR_TO_READ,
  KPAR_TO_WRITE,
  KPAR_TO_DISCARD /* the pages' contents, so they are not fetched */
};

/* Lets the host use every page that holds some of the extent. */
void kpar_pages_open(struct kpar_extent extent, enum kpar_host_use use);

/* Makes the device's copy of `part` current, as far as its object's pages can be guarded. The
 * others are left on the host. The mirror must cover the part. */
void kpar_pages_send(struct kpar_mirror *mirror, const struct kpar_object *part, bool writes,
                     const char *text, enum kpar_copy_cause cause);

/* Guards whole pages without sending them, since they are about to be overwritten. */
void kpar_pages_guard(struct kpar_mirror *mirror, struct kpar_extent pages);

/* The device may write the guarded pages of the extent from now on. */
void kpar_pages_hand_over(struct kpar_extent extent);

/* The device's copy of the extent is being replaced, so the pointers in it are no longer known. */
void kpar_pages_rewrite(struct kpar_mirror *mirror, struct kpar_extent extent);

#endif
