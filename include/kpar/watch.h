/* A watched launch: what its iterations note of their accesses, and how they find a collision. For
 * the runtime and for device code; not for users.
 *
 * Each element that is watched has a cell, with a mark of its last writer and of two readers. An
 * iteration leaves its mark, and then looks for one of an iteration that may run beside it. A store
 * that changes nothing counts as a read, and two stores of one value do not collide. The cell also
 * keeps the element's first value, so that the launch can be undone.
 *
 * Cells lie in pages, in a hash table of fixed size. What finds no room is not watched. */
#ifndef KPAR_WATCH_H
#define KPAR_WATCH_H

#include "launch.h"

/* Small code matters on the device, where every file with a watch compiles all this. */
#ifdef __CUDACC__
#define KPAR_WATCH_FUNCTION static __device__ __forceinline__
#define KPAR_RARE_FUNCTION static __device__ __noinline__
#define KPAR_FOR _Pragma("unroll 1") for
#else
#define KPAR_RARE_FUNCTION static __attribute__((noinline, unused))
#define KPAR_FOR for
#define KPAR_WATCH_FUNCTION static inline __attribute__((always_inline))
#endif

/* What to do at an access, beside KPAR_READ and KPAR_WRITTEN. */
enum {
  KPAR_WATCH_LEVEL = 4, /* and the next two bits: iterations of that level may collide in it */
  KPAR_WATCH_LEVELS = 7 * KPAR_WATCH_LEVEL,
  KPAR_WATCH_INNER_LEVELS = 6 * KPAR_WATCH_LEVEL,
  KPAR_WATCH_SAVE = 1 << 5,    /* the element's first value */
  KPAR_WATCH_MIXED = 1 << 6,   /* at times it is to the iteration's own memory */
  KPAR_WATCH_SCRATCH = 1 << 7, /* it is always to a team's */
  KPAR_WATCH_PRIVATE = 1 << 8, /* it may be to a private variable, which must be set first */
  KPAR_WATCH_EXTENTS = 1 << 9, /* it may reach one of the launch's extents */
  KPAR_WATCH_SPARE = 1 << 10,  /* it is hardly worth room in the table */
  KPAR_WATCH_GRAIN = 11        /* the two bits from this one on: an element has 2^grain bytes */
};

enum {
  KPAR_PAGE_CELLS = 256,
  KPAR_WATCHED_TEAMS = 64, /* whose scratch is watched */
  KPAR_WATCHED_PRIVATES = 4,
  KPAR_PRIVATE_ELEMENTS = 512, /* that are watched, of each */

  /* A mark is an iteration's id, an access's number, and a hash of what it stores; 0 for a read. */
  KPAR_HASH_BITS = 12,
  KPAR_NUMBER_BITS = 12,
  KPAR_ID_BITS = 40,
  KPAR_HASH_OF_UPDATE = (1 << KPAR_HASH_BITS) - 1 /* which agrees with nothing */
};

typedef unsigned long long kpar_word;

/* The halves of a cell lie apart, since many kernels never touch the second. */
struct kpar_stores {
  kpar_word writer;
  kpar_word before; /* if it has a writer */
};
struct kpar_loads {
  kpar_word readers[2];
};
enum {
  KPAR_PAGE_BYTES = KPAR_PAGE_CELLS * (sizeof(struct kpar_stores) + sizeof(struct kpar_loads))
};

struct kpar_watched_extent {
  unsigned long start, bytes;
  int kind;
  unsigned grain;
};

enum kpar_finding_kind { KPAR_FOUND_NOTHING, KPAR_COLLISION, KPAR_MISUSE, KPAR_UNSET_READ };

struct kpar_finding {
  kpar_word kind;
  kpar_word marks[2]; /* the store comes first */
  unsigned where;  /* the level at which the two run side by side; or the extent that is misused */
  kpar_word since; /* the id of the first iteration at that level */
};

struct kpar_watch {
  kpar_word *tags; /* for each page; 0 if it is free */
  struct kpar_stores *stores;
  struct kpar_loads *loads;
  unsigned page_bits;
  unsigned *uses; /* by an access's number */
  struct kpar_watched_extent *extents;
  unsigned use_count, extent_count;

  /* An id has a field for each level of a team kernel, the outermost first. It is 0 outside the
   * level's loops, whose iterations are numbered on from one loop to the next. */
  unsigned shifts[3];

  /* On a GPU. */
  unsigned long scratch_bytes;
  int is_undoing; /* the launch does only that */

  /* On the host. */
  int is_serial; /* so far, one thread has run the iterations, in order */
  char *targets; /* their values before the loop */

  int spare_pages;
  int is_full;
  int has_changed, has_kept; /* a watched store has, its element */
  int is_final;              /* it cannot be undone */
  struct kpar_finding finding;
};

/* One thread's part in it. */
struct kpar_watcher {
  struct kpar_watch *watch;
  kpar_word id;
  unsigned shifts[2]; /* the watch's */
  /* For the two inner levels: ids from this one on may run beside it. */
  kpar_word since[2];
};

/* Which elements of a private variable the iteration has set. */
struct kpar_private {
  unsigned long start, bytes;
  unsigned grain;
  kpar_word set[KPAR_PRIVATE_ELEMENTS / 64];
};

#ifdef __CUDACC__
#define KPAR_PEEK(place) (*(const volatile __typeof__(place) *)&(place))
#define KPAR_POKE(place, value) (*(volatile __typeof__(place) *)&(place) = (value))
#define KPAR_CLAIM atomicCAS
#define KPAR_MARK atomicCAS
#define KPAR_FENCE __threadfence
#else
#define KPAR_PEEK(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define KPAR_POKE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define KPAR_CLAIM __sync_val_compare_and_swap
/* Host threads hardly ever mark one cell in the same few nanoseconds, and a locked instruction
 * would cost more than all the rest. The threads of a warp do so all the time. */
#define KPAR_MARK(place, seen, mark) (KPAR_POKE(*(place), mark), KPAR_FENCE(), seen)
#define KPAR_FENCE() __atomic_thread_fence(__ATOMIC_RELEASE)
#endif

KPAR_WATCH_FUNCTION kpar_word kpar_id_of(kpar_word mark) { return mark >> (64 - KPAR_ID_BITS); }
KPAR_WATCH_FUNCTION unsigned kpar_hash_of(kpar_word mark) { return mark % (1U << KPAR_HASH_BITS); }

KPAR_WATCH_FUNCTION kpar_word kpar_mark_of(const struct kpar_watcher *watcher, unsigned number) {
  return (watcher->id << KPAR_NUMBER_BITS | number % (1U << KPAR_NUMBER_BITS)) << KPAR_HASH_BITS;
}

/* All threads read these flags, so they are written as seldom as can be. */
KPAR_WATCH_FUNCTION void kpar_raise(int *flag) {
  if (!KPAR_PEEK(*flag)) KPAR_POKE(*flag, 1);
}

KPAR_WATCH_FUNCTION void kpar_note_effect(struct kpar_watch *watch) {
  kpar_raise(&watch->is_final);
}

/* The first one counts. */
KPAR_RARE_FUNCTION void kpar_note_finding(struct kpar_watch *watch, kpar_word kind, kpar_word first,
                                          kpar_word second, unsigned where, kpar_word since) {
  if (KPAR_PEEK(watch->finding.kind) || KPAR_CLAIM(&watch->finding.kind, 0ULL, kind)) return;
  watch->finding.marks[0] = first;
  watch->finding.marks[1] = second;
  watch->finding.where = where;
  watch->finding.since = since;
}

KPAR_WATCH_FUNCTION void kpar_note_misuse(const struct kpar_watcher *watcher, kpar_word kind,
                                          unsigned number, unsigned extent) {
  kpar_note_finding(watcher->watch, kind, kpar_mark_of(watcher, number), 0, extent, 0);
}

/* The table. Neighbouring pages of memory get neighbouring pages of cells. */

enum { KPAR_TAG_SHIFT = 10, KPAR_MOST_PROBES = 16 };

/* Its number, or -1. `owner` is 0, or one more than the team in whose scratch the element lies. */
KPAR_WATCH_FUNCTION long kpar_find_cell(struct kpar_watch *watch, unsigned long element,
                                        unsigned grain, unsigned owner, int is_spare) {
  const kpar_word odd = 0x9e3779b97f4a7c15ULL >> (64 - watch->page_bits) | 1;
  kpar_word page = element / KPAR_PAGE_CELLS, space = owner << 2 | grain;
  kpar_word tag = page << KPAR_TAG_SHIFT | space << 1 | 1;
  kpar_word slot = page + ((page >> watch->page_bits) + space) * KPAR_MOST_PROBES * odd +
                   (page >> watch->page_bits);
  KPAR_FOR (int probe = 0; probe < KPAR_MOST_PROBES; probe++, slot += odd) {
    slot &= (1ULL << watch->page_bits) - 1;
    kpar_word found = KPAR_PEEK(watch->tags[slot]);
    if (!found) {
      int spare_pages = is_spare ? KPAR_PEEK(watch->spare_pages) : 1;
      if (spare_pages <= 0) return -1;
      if (is_spare) KPAR_POKE(watch->spare_pages, spare_pages - 1);
      found = KPAR_CLAIM(&watch->tags[slot], 0ULL, tag);
    }
    if (!found || found == tag) return (long)(slot * KPAR_PAGE_CELLS + element % KPAR_PAGE_CELLS);
    if (probe && KPAR_PEEK(watch->is_full)) return -1;
  }
  KPAR_POKE(watch->is_full, 1);
  return -1;
}

KPAR_WATCH_FUNCTION kpar_word kpar_element_at(unsigned long at, unsigned grain) {
  switch (grain) {
  case 0: return KPAR_PEEK(*(const unsigned char *)at);
  case 1: return KPAR_PEEK(*(const unsigned short *)at);
  case 2: return KPAR_PEEK(*(const unsigned *)at);
  default: return KPAR_PEEK(*(const kpar_word *)at);
  }
}

KPAR_WATCH_FUNCTION unsigned kpar_grain_of(const struct kpar_watch *watch, unsigned long page) {
  return watch->tags[page] >> 1 & 3;
}

KPAR_WATCH_FUNCTION unsigned long kpar_address_of(const struct kpar_watch *watch,
                                                  unsigned long cell) {
  unsigned long page = cell / KPAR_PAGE_CELLS;
  return ((watch->tags[page] >> KPAR_TAG_SHIFT) * KPAR_PAGE_CELLS + cell % KPAR_PAGE_CELLS)
         << kpar_grain_of(watch, page);
}

/* Gives one cell's element its first value again. */
KPAR_WATCH_FUNCTION void kpar_undo_cell(const struct kpar_watch *watch, unsigned long number) {
  kpar_word tag = watch->tags[number / KPAR_PAGE_CELLS], before = watch->stores[number].before;
  unsigned grain = kpar_grain_of(watch, number / KPAR_PAGE_CELLS);
  unsigned long at = kpar_address_of(watch, number);
  int is_scratch = tag % (1U << KPAR_TAG_SHIFT) >> 3 != 0;
  if (is_scratch || !watch->stores[number].writer || kpar_element_at(at, grain) == before) return;
  KPAR_FOR (unsigned byte = 0; byte < 1U << grain; byte++)
    ((volatile unsigned char *)at)[byte] = (unsigned char)(before >> 8 * byte);
}

/* Marks. */

/* The level at which the mark's iteration may run beside this one; 3 if it cannot. */
KPAR_WATCH_FUNCTION unsigned kpar_level_beside(const struct kpar_watcher *watcher, kpar_word mark) {
  kpar_word other = kpar_id_of(mark), difference = other ^ watcher->id;
  if (!other || !difference) return 3;
  if (difference >> watcher->shifts[0]) return 0;
  unsigned level = difference >> watcher->shifts[1] ? 1 : 2;
  return other >= watcher->since[level - 1] ? level : 3;
}

KPAR_WATCH_FUNCTION void kpar_compare_marks(const struct kpar_watcher *watcher, unsigned uses,
                                            kpar_word own, kpar_word other) {
  unsigned level = kpar_level_beside(watcher, other);
  if (__builtin_expect(level == 3, 1) || !(uses & KPAR_WATCH_LEVEL << level) ||
      (kpar_hash_of(own) == kpar_hash_of(other) && kpar_hash_of(own) != KPAR_HASH_OF_UPDATE))
    return;
  kpar_note_finding(watcher->watch, KPAR_COLLISION, kpar_hash_of(other) ? other : own,
                    kpar_hash_of(other) ? own : other, level,
                    level ? watcher->since[level - 1] : 0);
}

/* The two readers are as far apart as any, so that no later writer can be the same as both. */
KPAR_WATCH_FUNCTION void kpar_mark_reader(const struct kpar_watcher *watcher, unsigned uses,
                                          long cell, kpar_word mark) {
  kpar_word *readers = watcher->watch->loads[cell].readers;
  kpar_word first = KPAR_PEEK(readers[0]);
  if (kpar_id_of(first) != watcher->id && kpar_level_beside(watcher, first) == 3)
    first = KPAR_MARK(&readers[0], first, mark);
  unsigned level = kpar_level_beside(watcher, first);
  if (level < 3) {
    kpar_word second = KPAR_PEEK(readers[1]);
    int in_one_team = !(kpar_id_of(first ^ second) >> watcher->shifts[0]);
    if (kpar_id_of(second) != watcher->id &&
        (kpar_level_beside(watcher, second) == 3 || (!level && in_one_team)))
      (void)KPAR_MARK(&readers[1], second, mark);
  }
  kpar_compare_marks(watcher, uses, mark, KPAR_PEEK(watcher->watch->stores[cell].writer));
}

/* An element is read before its cell is, and changed only after its cell is marked. So whoever
 * finds no writer has read the first value. */
KPAR_WATCH_FUNCTION void kpar_mark_writer(const struct kpar_watcher *watcher, unsigned uses,
                                          long cell, kpar_word mark, kpar_word now) {
  struct kpar_stores *stores = &watcher->watch->stores[cell];
  kpar_word *readers = watcher->watch->loads[cell].readers;
  kpar_word last = KPAR_PEEK(stores->writer);
  if (uses & KPAR_WATCH_LEVELS ? last != mark : !last)
    last = KPAR_MARK(&stores->writer, last, mark);
  if (!last) stores->before = now;
  if (!(uses & KPAR_WATCH_LEVELS)) return;
  kpar_compare_marks(watcher, uses, mark, last);
  kpar_compare_marks(watcher, uses, mark, KPAR_PEEK(readers[0]));
  kpar_compare_marks(watcher, uses, mark, KPAR_PEEK(readers[1]));
}

/* Without a `value`, what it stores is taken to differ from all else. */
KPAR_WATCH_FUNCTION void kpar_mark_cell(const struct kpar_watcher *watcher, unsigned number,
                                        unsigned uses, unsigned grain, long cell, unsigned long at,
                                        unsigned long value) {
  const unsigned is_doubted = uses & KPAR_WATCH_LEVELS;
  kpar_word mark = is_doubted ? kpar_mark_of(watcher, number) : 0;
  if (uses & KPAR_WRITTEN) {
    kpar_word now = kpar_element_at(at, grain), next = value ? kpar_element_at(value, grain) : 0;
    unsigned hash =
        (unsigned)((next * 0x9e3779b97f4a7c15ULL >> 32) * (KPAR_HASH_OF_UPDATE - 1) >> 32) + 1;
    int changes = !value || next != now;
    if (is_doubted) kpar_raise(changes ? &watcher->watch->has_changed : &watcher->watch->has_kept);
    if (!value) KPAR_FENCE();
    mark |= value && !(uses & KPAR_READ) ? hash : changes ? (unsigned)KPAR_HASH_OF_UPDATE : 0;
    if (changes) {
      kpar_mark_writer(watcher, uses, cell, mark, now);
      return;
    }
  }
  if (is_doubted) kpar_mark_reader(watcher, uses, cell, mark);
}

/* Accesses. */

KPAR_WATCH_FUNCTION void kpar_check_extents(const struct kpar_watcher *watcher, unsigned number,
                                            unsigned uses, unsigned long at, unsigned long bytes) {
  KPAR_FOR (unsigned i = 0; i < watcher->watch->extent_count; i++) {
    const struct kpar_watched_extent *extent = &watcher->watch->extents[i];
    if (extent->kind >= KPAR_EXTENT_TARGET && extent->bytes && at < extent->start + extent->bytes &&
        extent->start < at + bytes && (extent->kind != KPAR_EXTENT_BOUND || uses & KPAR_WRITTEN))
      kpar_note_misuse(watcher, KPAR_MISUSE, number, i);
  }
}

/* A load, or a store that is about to happen. `value` is 0, or the address of what it stores. */
KPAR_WATCH_FUNCTION void kpar_note_access(const struct kpar_watcher *watcher, unsigned number,
                                          unsigned uses, unsigned long at, unsigned long value,
                                          unsigned long bytes, unsigned owner) {
  const unsigned grain = uses >> KPAR_WATCH_GRAIN;
  const int is_aligned = !((at | bytes) & ((1U << grain) - 1));
  if (uses & KPAR_WATCH_EXTENTS) kpar_check_extents(watcher, number, uses, at, bytes);
  if (!(uses & (KPAR_WATCH_LEVELS | KPAR_WATCH_SAVE))) return;
  if (value & ((1U << grain) - 1)) value = 0;
  KPAR_FOR (unsigned long done = 0; done < bytes; done += 1U << grain) {
    long cell = is_aligned ? kpar_find_cell(watcher->watch, (at + done) >> grain, grain, owner,
                                            uses & KPAR_WATCH_SPARE)
                           : -1;
    if (cell >= 0)
      kpar_mark_cell(watcher, number, uses, grain, cell, at + done, value ? value + done : 0);
    else if (uses & KPAR_WATCH_SAVE)
      kpar_note_effect(watcher->watch);
  }
}

/* Returns the subscript, or one that is safe if it leaves the section. */
KPAR_WATCH_FUNCTION long kpar_note_subscript(const struct kpar_watcher *watcher, unsigned number,
                                             unsigned extent, long subscript, long size) {
  const struct kpar_watched_extent *section = &watcher->watch->extents[extent];
  if ((unsigned long)subscript * (unsigned long)size - section->start < section->bytes)
    return subscript;
  kpar_note_misuse(watcher, KPAR_MISUSE, number, extent);
  return (long)section->start / size;
}

/* Private variables. Theirs are the first extents. */

KPAR_WATCH_FUNCTION void kpar_start_private(const struct kpar_watch *watch,
                                            struct kpar_private *privates, unsigned number,
                                            unsigned long copy) {
  const struct kpar_watched_extent *extent = &watch->extents[number];
  const unsigned long most = (unsigned long)KPAR_PRIVATE_ELEMENTS << extent->grain;
  privates[number].start = copy + extent->start;
  privates[number].bytes = extent->bytes < most ? extent->bytes : most;
  privates[number].grain = extent->grain;
  KPAR_FOR (unsigned i = 0; i < KPAR_PRIVATE_ELEMENTS / 64; i++) privates[number].set[i] = 0;
}

KPAR_WATCH_FUNCTION void kpar_note_private(const struct kpar_watcher *watcher,
                                           struct kpar_private *privates, unsigned number,
                                           unsigned uses, unsigned long at, unsigned long bytes) {
  KPAR_FOR (unsigned i = 0; i < KPAR_WATCHED_PRIVATES; i++) {
    struct kpar_private *own = &privates[i];
    KPAR_FOR (unsigned long offset = at - own->start, end = offset + bytes;
              offset < end && offset < own->bytes; offset += 1U << own->grain) {
      kpar_word *word = &own->set[(offset >> own->grain) / 64];
      kpar_word bit = 1ULL << (offset >> own->grain) % 64;
      if (uses & KPAR_READ && !(*word & bit)) kpar_note_misuse(watcher, KPAR_UNSET_READ, number, i);
      *word |= bit;
    }
  }
}

#endif
