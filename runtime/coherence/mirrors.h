/* Which host bytes are resident, and where their device copies lie. Needs the memory lock.
 *
 * A mirror is device memory laid out like a stretch of host memory. It spans at least the whole
 * object, even if only a section is resident: a launch sends the rest into it. */
#ifndef KPAR_COHERENCE_MIRRORS_H
#define KPAR_COHERENCE_MIRRORS_H

#include "coherence/transfer.h"
#include "objects/objects.h"

#include <pthread.h>
#include <stddef.h>

/* One device allocation. */
struct kpar_store {
  void *memory;
  size_t bytes;
  size_t mirrored_bytes; /* what the tools are told */
  size_t users;
  char *text;
  void *successor; /* see relocation.c */
};

struct kpar_mirror {
  struct kpar_range range;
  uintptr_t shift; /* device address less host address */
  size_t padding;  /* as for a piece */
  struct kpar_store *store;
  size_t resident_bytes;
  bool exported; /* the program knows its address, so it cannot move */
  char *image;   /* see kpar_resident_pointer */
};

/* Resident bytes that are counted alike. A mirror holds them. It begins as a kpar_named_range. */
struct kpar_resident {
  struct kpar_range range;
  struct kpar_object object; /* that they belong to */
  unsigned regions, enters;
  unsigned swaps;        /* host kernels that have the two copies swapped */
  unsigned long turn;    /* of the directive that made them resident */
  bool moved;            /* that directive has filled them */
  bool written;          /* by a kernel */
  bool lost;             /* what a kernel wrote, in a reset of the device */
  unsigned long fetched; /* 1 + kpar_launch_count, when all of it was last fetched */
  pthread_t owner;
};

_Static_assert(offsetof(struct kpar_resident, object) == offsetof(struct kpar_named_range, object),
               "alike");

extern struct kpar_range *kpar_mirrors;

/* Changes whenever a pointer into resident data may come to mean something else. */
extern unsigned long kpar_residence_epoch;

/* Of kernels that were sent their data. */
extern unsigned long kpar_launch_count;

/* The device has been reset, and the mirrors have no memory yet. */
extern bool kpar_mirrors_lost;

/* Whether there is any mirror. It may be read without the lock. */
extern atomic_bool kpar_any_resident;

/* The body may not remove `resident`. */
#define KPAR_EACH_RESIDENT(resident, extent)                                                       \
  for (struct kpar_resident * (resident) =                                                         \
           kpar_range_within(kpar_residents, (extent).start, (extent).end);                        \
       (resident);                                                                                 \
       (resident) = kpar_range_within(kpar_residents, (resident)->range.at.end, (extent).end))

static inline struct kpar_mirror *kpar_mirror_at(uintptr_t address) {
  return kpar_range_at(kpar_mirrors, address);
}

static inline bool kpar_partly_resident(struct kpar_extent extent) {
  return kpar_range_within(kpar_residents, extent.start, extent.end) != NULL;
}

/* The first stretch of `extent` that is not resident; empty if there is none. */
struct kpar_extent kpar_first_absent(struct kpar_extent extent);

static inline bool kpar_wholly_resident(struct kpar_extent extent) {
  return !kpar_length(kpar_first_absent(extent));
}

/* Gives each extent one mirror that holds all of it, merging and moving those in the way. New
 * mirrors share an allocation, so that thousands of rows travel together. Reorders `extents`.
 * Declines if the device is full. */
bool kpar_mirrors_cover(struct kpar_extent *extents, size_t count, const char *text);

/* A mirror must cover the extent, and none of it may be resident. */
struct kpar_resident *kpar_resident_add(struct kpar_extent extent, struct kpar_object object);

/* Makes `address` the boundary of a resident range, if it is inside one. */
void kpar_resident_split(uintptr_t address);

/* Its mirror goes with the last of its resident bytes. */
void kpar_resident_remove(struct kpar_resident *resident);

/* Whether the device's copy may hold what the host has never had. An error if that is lost. */
bool kpar_resident_changed(const struct kpar_resident *resident);

/* A kernel is about to use the extent. */
void kpar_residents_use(struct kpar_extent extent, bool written);

/* For host bytes that one mirror holds. */
struct kpar_piece kpar_mirror_piece(struct kpar_extent extent, const char *text);

#endif
