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
  KPAR_WATCH_HEADER = 1 << 11, /* it is to an inner loop's bound or target, and so runs beside it */
  KPAR_WATCH_AFTER_FINAL =
      1 << 12,                  /* a scan's read, which must not see its own iteration's store */
  KPAR_WATCH_GRAIN = 13,        /* the two bits from this one on: an element has 2^grain bytes */
  KPAR_WATCH_ATOMIC = 1 << 15,  /* it is an atomic store */
  KPAR_WATCH_ALIKE = 1 << 16,   /* all stores with this flag count as those of one value */
  KPAR_WATCH_STEERED = 1 << 17, /* its address may come from what another iteration stores */
  KPAR_WATCH_PLACE = 18, /* the bits from this one on: its place among the watched accesses */
  KPAR_WATCH_TASKS = KPAR_WATCH_LEVELS | KPAR_WATCH_SAVE | KPAR_WATCH_PRIVATE | KPAR_WATCH_EXTENTS |
                     KPAR_WATCH_STEERED
};

enum {
  KPAR_PAGE_CELLS = 256,
  KPAR_MOST_REACHED = 8,
  KPAR_WATCHED_PRIVATES = 8,
  KPAR_PRIVATE_ELEMENTS = 512 /* that are watched, of each */
};

/* From its highest bit down, a mark holds an iteration's id, a hash of the value that it stores in
 * all the bits that are left, the access's place, and these two. An atomic store has only the
 * second, and a hash only if it is a sum in doubt. */
enum { KPAR_MARK_STORES = 1, KPAR_MARK_UPDATES = 2, KPAR_MARK_PLACE = 4 };

/* In a writer's place, this is no iteration's mark. It says that the first value has been kept. */
enum { KPAR_ONLY_KEPT = 1 };

typedef unsigned long long kpar_word;

/* The words of a cell lie in four arrays, since most elements need only one or two. A page tells
 * which have marks, so that nobody looks at the others. */
struct kpar_page {
  kpar_word tag; /* 0 if it is free */
  int has_stores, has_loads;
};
enum { KPAR_PAGE_BYTES = KPAR_PAGE_CELLS * (4 * sizeof(kpar_word)) };

struct kpar_watched_extent {
  unsigned long start, bytes;
  int kind;
  unsigned grain;
};

enum kpar_finding_kind { KPAR_FOUND_NOTHING, KPAR_COLLISION, KPAR_MISUSE, KPAR_UNSET_READ };

struct kpar_finding {
  kpar_word kind;
  kpar_word marks[2]; /* the earlier comes first */
  unsigned where;  /* the level at which the two run side by side; or the extent that is misused */
  kpar_word since; /* the id of the first iteration at that level */
};

struct kpar_watch {
  struct kpar_page *pages;
  kpar_word *writers, *readers[2];
  kpar_word *first_values; /* on the host, a page of these is a plain copy of its memory */
  unsigned page_bits;
  unsigned *uses; /* by an access's number */
  struct kpar_watched_extent *extents;
  unsigned use_count, extent_count;

  /* An id has a field for each level of a team kernel, the outermost first. It is 0 outside the
   * level's loops, whose iterations are numbered on from one loop to the next. */
  unsigned shifts[3];
  kpar_word hash_mask;

  /* On a GPU. */
  unsigned long scratch_bytes;
  unsigned
      scratch_blocks;   /* blocks whose numbers differ by this much share their scratch's cells */
  unsigned reach_count; /* 0 if it is not known what the launch may touch */
  struct {
    unsigned long start, bytes;
  } reach[KPAR_MOST_REACHED];
  unsigned long idle; /* memory for an access that would leave that */
  kpar_word stray;    /* the mark of one */

  /* On the host. */
  int is_serial;      /* so far, one thread has run the iterations, in order */
  unsigned long busy; /* see struct kpar_stretch */
  char *targets;      /* their values before the loop */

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
  unsigned shifts[3]; /* the watch's */
  /* For the two inner levels: ids from this one on may run beside it. */
  kpar_word since[2];
};

/* Which elements of a private variable the iteration has set. */
struct kpar_private {
  unsigned long start, bytes;
  unsigned grain;
  kpar_word set[KPAR_PRIVATE_ELEMENTS / 64];
};

/* A glance is for a word that changes only once, from 0. It may still give that 0 afterwards. */
#ifdef __CUDACC__
#define KPAR_PEEK(place) (*(const volatile __typeof__(place) *)&(place))
#define KPAR_POKE(place, value) (*(volatile __typeof__(place) *)&(place) = (value))
/* Loads of one word by all threads would queue up at the one place that keeps it current. */
#define KPAR_GLANCE(place) __ldca(&(place))
#define KPAR_CLAIM atomicCAS
#else
#define KPAR_PEEK(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define KPAR_POKE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define KPAR_GLANCE KPAR_PEEK
#define KPAR_CLAIM __sync_val_compare_and_swap
#endif

KPAR_WATCH_FUNCTION unsigned kpar_grain_in(unsigned uses) { return uses >> KPAR_WATCH_GRAIN & 3; }

KPAR_WATCH_FUNCTION kpar_word kpar_mark_of(const struct kpar_watcher *watcher, unsigned uses) {
  return watcher->id | (uses >> KPAR_WATCH_PLACE) * KPAR_MARK_PLACE;
}

/* All threads read these flags, so they are written as seldom as can be. */
KPAR_WATCH_FUNCTION void kpar_raise(int *flag) {
  if (!KPAR_GLANCE(*flag)) KPAR_POKE(*flag, 1);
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
                                          unsigned uses, unsigned extent) {
  kpar_note_finding(watcher->watch, kind, kpar_mark_of(watcher, uses), 0, extent, 0);
}

/* The table. Neighbouring pages of memory get neighbouring pages of cells. */

/* A tag holds the page of memory, whether that is scratch, the grain, and a 1. */
enum { KPAR_TAG_SCRATCH = 8, KPAR_TAG_SHIFT = 4, KPAR_MOST_PROBES = 16 };

KPAR_WATCH_FUNCTION kpar_word kpar_tag_of(unsigned long at, unsigned grain, unsigned uses) {
  return (at >> grain) / KPAR_PAGE_CELLS << KPAR_TAG_SHIFT |
         (uses & KPAR_WATCH_SCRATCH ? KPAR_TAG_SCRATCH : 0) | grain << 1 | 1;
}

/* Returns its tag, or 0 for the wanted one. The lanes of a warp mostly want the same page, and let
 * one of them ask. */
KPAR_WATCH_FUNCTION kpar_word kpar_claim_page(struct kpar_page *page, kpar_word tag) {
#ifdef __CUDACC__
  const unsigned lanes = __match_any_sync(__activemask(), (kpar_word)page);
  const int leader = __ffs((int)lanes) - 1;
  kpar_word found = (int)(threadIdx.x % warpSize) == leader ? KPAR_CLAIM(&page->tag, 0ULL, tag) : 0;
  return __shfl_sync(lanes, found ? found : tag, leader);
#else
  return KPAR_CLAIM(&page->tag, 0ULL, tag);
#endif
}

/* Its number, or -1. */
KPAR_WATCH_FUNCTION long kpar_find_page(struct kpar_watch *watch, kpar_word tag, int is_spare) {
  const kpar_word golden = 0x9e3779b97f4a7c15ULL;
  const unsigned bits = watch->page_bits, mask = (1U << bits) - 1;
  const unsigned step = (unsigned)(golden >> (64 - bits)) | 1;
  unsigned slot =
      (unsigned)((tag >> KPAR_TAG_SHIFT) +
                 ((tag & ~((kpar_word)mask << KPAR_TAG_SHIFT)) * golden >> (64 - bits)));
  KPAR_FOR (int probe = 0; probe < KPAR_MOST_PROBES; probe++, slot += step) {
    struct kpar_page *page = &watch->pages[slot & mask];
    kpar_word found = KPAR_GLANCE(page->tag);
    if (!found) {
      int spare_pages = is_spare ? KPAR_PEEK(watch->spare_pages) : 1;
      if (spare_pages <= 0) return -1;
      if (is_spare) KPAR_POKE(watch->spare_pages, spare_pages - 1);
      found = kpar_claim_page(page, tag);
    }
    if (!found || found == tag) return slot & mask;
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
  return watch->pages[page].tag >> 1 & 3;
}

KPAR_WATCH_FUNCTION unsigned long kpar_address_of(const struct kpar_watch *watch,
                                                  unsigned long cell) {
  unsigned long page = cell / KPAR_PAGE_CELLS;
  return ((watch->pages[page].tag >> KPAR_TAG_SHIFT) * KPAR_PAGE_CELLS + cell % KPAR_PAGE_CELLS)
         << kpar_grain_of(watch, page);
}

KPAR_WATCH_FUNCTION unsigned long kpar_cell_in(long page, unsigned long at, unsigned grain) {
  return (unsigned long)page * KPAR_PAGE_CELLS + (at >> grain) % KPAR_PAGE_CELLS;
}

/* Gives the element of a cell that has a writer the bytes of its first value again. */
KPAR_WATCH_FUNCTION void kpar_undo_cell(const struct kpar_watch *watch, unsigned long cell,
                                        const void *first_value) {
  volatile char *at = (volatile char *)kpar_address_of(watch, cell);
  KPAR_FOR (unsigned i = 0; i < 1U << kpar_grain_of(watch, cell / KPAR_PAGE_CELLS); i++)
    at[i] = ((const char *)first_value)[i];
}

/* Marks. */

/* The level at which the mark's iteration may run beside this one; 3 if it cannot. In scratch, the
 * marks of other teams are those of its former owners. */
KPAR_WATCH_FUNCTION unsigned kpar_level_beside(const struct kpar_watcher *watcher, unsigned uses,
                                               kpar_word mark) {
  kpar_word difference = mark ^ watcher->id;
  if (mark <= KPAR_ONLY_KEPT || !(difference >> watcher->shifts[2])) return 3;
  if (difference >> watcher->shifts[0]) return uses & KPAR_WATCH_SCRATCH ? 3 : 0;
  unsigned level = difference >> watcher->shifts[1] ? 1 : 2;
  return mark >= watcher->since[level - 1] ? level : 3;
}

KPAR_WATCH_FUNCTION int kpar_is_own_mark(const struct kpar_watcher *watcher, kpar_word mark) {
  return !((mark ^ watcher->id) >> watcher->shifts[2]);
}

/* An atomic store collides with a plain one, and a sum also with a plain load. */
KPAR_WATCH_FUNCTION int kpar_marks_collide(kpar_word a, kpar_word b, kpar_word hash_mask) {
  if (!((a | b) & KPAR_MARK_STORES)) return (a ^ b) & KPAR_MARK_UPDATES && (a | b) & hash_mask;
  return (a | b) & KPAR_MARK_UPDATES || (a ^ b) & (hash_mask | KPAR_MARK_STORES);
}

KPAR_WATCH_FUNCTION void kpar_compare_marks(const struct kpar_watcher *watcher, unsigned uses,
                                            kpar_word own, kpar_word other) {
  unsigned level = kpar_level_beside(watcher, uses, other);
  if (__builtin_expect(level == 3, 1) || !(uses & KPAR_WATCH_LEVEL << level) ||
      !kpar_marks_collide(own, other, watcher->watch->hash_mask))
    return;
  kpar_note_finding(watcher->watch, KPAR_COLLISION, other, own, level,
                    level ? watcher->since[level - 1] : 0);
}

/* The two readers are as far apart as any, so that no later writer can be the same as both. */
KPAR_WATCH_FUNCTION void kpar_mark_reader(const struct kpar_watcher *watcher, unsigned uses,
                                          unsigned long cell, kpar_word mark) {
  kpar_word *const *readers = watcher->watch->readers;
  kpar_word first = KPAR_PEEK(readers[0][cell]);
  if (!kpar_is_own_mark(watcher, first) && kpar_level_beside(watcher, uses, first) == 3)
    first = KPAR_CLAIM(&readers[0][cell], first, mark);
  unsigned level = kpar_level_beside(watcher, uses, first);
  if (level == 3) return;
  kpar_word second = KPAR_PEEK(readers[1][cell]);
  int in_one_team = !((first ^ second) >> watcher->shifts[0]);
  if (!kpar_is_own_mark(watcher, second) &&
      (kpar_level_beside(watcher, uses, second) == 3 || (!level && in_one_team)))
    (void)KPAR_CLAIM(&readers[1][cell], second, mark);
}

/* What a store adds to its mark. */
KPAR_WATCH_FUNCTION kpar_word kpar_mark_of_store(const struct kpar_watcher *watcher, unsigned uses,
                                                 int changes, kpar_word value) {
  const int is_alike = uses & KPAR_WATCH_ALIKE && uses & KPAR_WATCH_LEVELS;
  if (uses & KPAR_WATCH_ATOMIC)
    return KPAR_MARK_UPDATES | (is_alike ? watcher->watch->hash_mask : 0);
  if (is_alike) return KPAR_MARK_STORES | watcher->watch->hash_mask;
  kpar_word hash = (value ^ value >> 32) * 0x9e3779b97f4a7c15ULL >> (64 - watcher->shifts[2]);
  return uses & KPAR_READ ? (kpar_word)changes * (KPAR_MARK_STORES | KPAR_MARK_UPDATES)
                          : (hash & watcher->watch->hash_mask) | KPAR_MARK_STORES;
}

/* Leaves the mark, and compares it with the others. Returns whether it is the cell's first writer.
 */
KPAR_WATCH_FUNCTION int kpar_mark_cell(const struct kpar_watcher *watcher, unsigned uses,
                                       int changes, unsigned long cell, kpar_word mark) {
  struct kpar_watch *watch = watcher->watch;
  struct kpar_page *page = &watch->pages[cell / KPAR_PAGE_CELLS];
  const unsigned is_doubted = uses & KPAR_WATCH_LEVELS;
  kpar_word writer = 0;
  if (is_doubted && uses & KPAR_WRITTEN)
    kpar_raise(changes ? &watch->has_changed : &watch->has_kept);
  if (changes) {
    kpar_raise(&page->has_stores);
    writer = KPAR_PEEK(watch->writers[cell]);
    /* A later store must not hide that the iteration has read the element in an update. */
    if (writer & mark & KPAR_MARK_STORES && kpar_is_own_mark(watcher, writer))
      mark |= writer & KPAR_MARK_UPDATES;
    if (is_doubted && !(uses & KPAR_WATCH_ATOMIC) ? writer != mark : writer <= KPAR_ONLY_KEPT)
      writer = KPAR_CLAIM(&watch->writers[cell], writer, mark);
  } else if (is_doubted) {
    kpar_raise(&page->has_loads);
    kpar_mark_reader(watcher, uses, cell, mark);
    if (KPAR_PEEK(page->has_stores)) writer = KPAR_PEEK(watch->writers[cell]);
    if (uses & KPAR_WATCH_AFTER_FINAL && writer && kpar_is_own_mark(watcher, writer))
      kpar_note_finding(watch, KPAR_COLLISION, writer, mark, 0, 0);
  }
  kpar_word other = is_doubted ? writer : 0;
  /* A store that only repeats a writer's value would have changed the element in another order. */
  const int may_change = changes || (mark & KPAR_MARK_STORES && writer > KPAR_ONLY_KEPT);
  KPAR_FOR (int reader = is_doubted && may_change && KPAR_PEEK(page->has_loads) ? 0 : 2;;
            reader++) {
    kpar_compare_marks(watcher, uses, mark, other);
    if (reader == 2 || !(other = KPAR_PEEK(watch->readers[reader][cell]))) break;
  }
  return changes && !writer;
}

/* Extents. */

KPAR_WATCH_FUNCTION void kpar_check_extents(const struct kpar_watcher *watcher, unsigned uses,
                                            unsigned long at, unsigned long bytes) {
  KPAR_FOR (unsigned i = 0; i < watcher->watch->extent_count; i++) {
    const struct kpar_watched_extent *extent = &watcher->watch->extents[i];
    if (extent->kind >= KPAR_EXTENT_TARGET && extent->bytes && at < extent->start + extent->bytes &&
        extent->start < at + bytes && (extent->kind != KPAR_EXTENT_BOUND || uses & KPAR_WRITTEN))
      kpar_note_misuse(watcher, KPAR_MISUSE, uses, i);
  }
}

/* Returns the subscript, or one that is safe if it leaves the section. */
KPAR_WATCH_FUNCTION long kpar_note_subscript(const struct kpar_watcher *watcher, unsigned number,
                                             unsigned extent, long subscript, long size) {
  const struct kpar_watched_extent *section = &watcher->watch->extents[extent];
  if ((unsigned long)subscript * (unsigned long)size - section->start < section->bytes)
    return subscript;
  kpar_note_misuse(watcher, KPAR_MISUSE, watcher->watch->uses[number], extent);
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
                                           struct kpar_private *privates, unsigned uses,
                                           unsigned long at, unsigned long bytes) {
  KPAR_FOR (unsigned i = 0; i < KPAR_WATCHED_PRIVATES; i++) {
    struct kpar_private *own = &privates[i];
    KPAR_FOR (unsigned long offset = at - own->start, end = offset + bytes;
              offset < end && offset < own->bytes; offset += 1U << own->grain) {
      kpar_word *word = &own->set[(offset >> own->grain) / 64];
      kpar_word bit = 1ULL << (offset >> own->grain) % 64;
      if (uses & KPAR_READ && !(*word & bit)) kpar_note_misuse(watcher, KPAR_UNSET_READ, uses, i);
      *word |= bit;
    }
  }
}

#endif
