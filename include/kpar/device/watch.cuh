// What the watched copy of a kernel calls; see kpar/watch.h. A file first defines KPAR_WATCH_USES
// as all the flags that its accesses have, so that no code is compiled for the others. It sets
// KPAR_WATCH_ONE_SIZE if each is to a single element, of the same size, and is no copy.
#ifndef KPAR_DEVICE_WATCH_CUH
#define KPAR_DEVICE_WATCH_CUH

#include "../watch.h"
#include "group.cuh"

namespace kpar {

// One iteration, at any level. All the threads that run it keep equal copies.
struct watcher : kpar_watcher {
  unsigned level;
  kpar_word end;    // of the ids that its inner loops have taken
  kpar_word latest; // the first id of the latest of them
  kpar_private *privates;
  const char *workspace;

  // An iteration of the kernel's own loops. Ids wrap round, and are never 0.
  static KPAR_INLINE watcher of(const kpar_grid &grid, unsigned long order,
                                kpar_private *privates) {
    const unsigned *shifts = grid.watch->shifts;
    kpar_word id = (order << shifts[0] & ~0ULL >> 1) + (1ULL << shifts[0]);
    kpar_word next = id + (1ULL << shifts[1]);
    return {{grid.watch, id, {shifts[0], shifts[1], shifts[2]}, {next, ~0ULL}},
            0,
            next,
            next,
            privates,
            grid.workspace};
  }

  // Ids from this one on are not those of its inner loops.
  KPAR_INLINE kpar_word limit() const { return id + (1ULL << shifts[level]); }

  // An iteration of its current inner loop, whose first id is for the loop's header. One for which
  // no id is left counts as this one.
  KPAR_INLINE watcher inner(unsigned long order) const {
    watcher made = *this;
    unsigned shift = shifts[level + 1];
    made.level++, order++;
    bool fits = since[level] < limit() && order < (limit() - since[level]) >> shift;
    if (fits) made.id = since[level] + (order << shift);
    if (!level) made.since[1] = made.end = fits ? made.id + (1ULL << shifts[2]) : ~0ULL;
    return made;
  }

  // After an inner loop. Until the next barrier, loops give equal iterations the same id.
  KPAR_INLINE void ran(unsigned long trips) {
    unsigned shift = shifts[level + 1];
    trips++;
    bool fits = since[level] < limit() && trips < (limit() - since[level]) >> shift;
    kpar_word taken = fits ? since[level] + (trips << shift) : limit();
    if (taken > end) end = taken;
  }

  KPAR_INLINE void wait() { latest = since[level], since[level] = end; }

  // A bound is read before its loop, and a target is stored after it.
  KPAR_INLINE watcher header(bool is_target) const {
    watcher made = *this;
    if (is_target) made.since[level] = latest;
    if (made.since[level] < limit()) made.id = made.since[level];
    return made;
  }

  // Only where no other thread would wait for the iteration in vain.
  KPAR_INLINE bool skips() const { return KPAR_GLANCE(watch->finding.kind) != 0; }
};

static KPAR_INLINE bool is_within_reach(const kpar_watch *watch, const void *at) {
  bool is_within = !watch->reach_count;
  KPAR_FOR (unsigned i = 0; i < watch->reach_count; i++)
    is_within |=
        reinterpret_cast<unsigned long>(at) - watch->reach[i].start < watch->reach[i].bytes;
  return is_within;
}

// A load, or a store that is about to happen. Without a `value`, what it stores is taken to differ
// from all else. An element is read before its cell is, and changed only after its cell is marked.
// So whoever finds no writer has read the first value.
static KPAR_INLINE void note_element(const kpar_watcher &by, unsigned uses, long page,
                                     unsigned long at, unsigned long value) {
  const unsigned grain = kpar_grain_in(uses);
  const unsigned long cell = kpar_cell_in(page, at, grain);
  kpar_word mark = kpar_mark_of(&by, uses), now = 0, next = 0;
  if (uses & KPAR_WRITTEN) {
    now = kpar_element_at(at, grain);
    next = value ? kpar_element_at(value, grain) : ~now;
    if (!value) __threadfence();
    mark |= kpar_mark_of_store(&by, uses | (value ? 0 : KPAR_READ), next != now, next);
  }
  if (kpar_mark_cell(&by, uses, next != now, cell, mark)) by.watch->first_values[cell] = now;
  // Another iteration may change a copy's source before the copy is made.
  const bool may_yet_change =
      !KPAR_WATCH_ONE_SIZE && value && next == now && !__isLocal(reinterpret_cast<void *>(value));
  if (uses & KPAR_WRITTEN && may_yet_change && kpar_mark_cell(&by, 0, true, cell, KPAR_ONLY_KEPT))
    by.watch->first_values[cell] = now;
}

// `owner` tells apart the shared memory of blocks, which has the same addresses in all.
static KPAR_INLINE void note_elements(const kpar_watcher &by, unsigned uses, unsigned long at,
                                      unsigned long value, unsigned long bytes,
                                      unsigned long owner) {
  const unsigned grain = kpar_grain_in(uses), size = 1U << grain;
  const bool is_aligned = !(at & (size - 1));
  // A copy that ends inside an element counts as one of all of it, whose value is then not known.
  if ((value | bytes) & (size - 1)) value = 0;
  KPAR_FOR (unsigned long done = 0; done < bytes; done += size) {
    kpar_word tag = kpar_tag_of(at + done + (owner << 48), grain, uses);
    long page = is_aligned ? kpar_find_page(by.watch, tag, false) : -1;
    if (page >= 0)
      note_element(by, uses, page, at + done, value ? value + done : 0);
    else if (uses & KPAR_WATCH_SAVE)
      kpar_note_effect(by.watch);
  }
}

// Returns false if the access must not be made.
static __device__ __noinline__ bool note(const watcher &by, unsigned number, const void *at,
                                         const void *value, unsigned long bytes) {
  constexpr unsigned may = KPAR_WATCH_USES | ~0U << KPAR_WATCH_PLACE;
  constexpr unsigned sure = KPAR_WATCH_ONE_SIZE ? may & 3 << KPAR_WATCH_GRAIN : 0;
  const unsigned uses = by.watch->uses[number] & may | sure;
  if (KPAR_WATCH_ONE_SIZE) bytes = 1U << kpar_grain_in(sure);
  const unsigned long address = reinterpret_cast<unsigned long>(at);
  if (!(uses & KPAR_WATCH_TASKS)) return true;
  if (uses & KPAR_WATCH_STEERED &&
      (!is_within_reach(by.watch, at) || address % (1U << kpar_grain_in(uses)))) {
    by.watch->stray = kpar_mark_of(&by, uses);
    return false;
  }
  if (uses & KPAR_WATCH_PRIVATE && by.privates)
    kpar_note_private(&by, by.privates, uses, address, bytes);
  if (uses & (KPAR_WATCH_MIXED | KPAR_WATCH_SCRATCH | KPAR_WATCH_PRIVATE) && __isLocal(at))
    return true;
  if (uses & KPAR_WATCH_MIXED &&
      (__isShared(at) ||
       address - reinterpret_cast<unsigned long>(by.workspace) < by.watch->scratch_bytes))
    return true;
  if (uses & KPAR_WATCH_EXTENTS) kpar_check_extents(&by, uses, address, bytes);
  if (!(uses & (KPAR_WATCH_LEVELS | KPAR_WATCH_SAVE))) return true;
  kpar_watcher as = by;
  if (uses & KPAR_WATCH_HEADER) as = by.header(uses & KPAR_WRITTEN);
  if (!(may & KPAR_WATCH_INNER_LEVELS)) as.shifts[1] = as.shifts[2] = as.shifts[0];
  note_elements(
      as, uses, address, reinterpret_cast<unsigned long>(value), bytes,
      uses & KPAR_WATCH_SCRATCH && __isShared(at) ? blockIdx.x % by.watch->scratch_blocks + 1 : 0);
  return true;
}

// Returns the pointer, or a harmless one.
template <class T>
KPAR_INLINE T *watched(const watcher &by, unsigned number, T *pointer, unsigned long offset,
                       const volatile void *value, unsigned long bytes) {
  bool is_safe =
      note(by, number, (const char *)pointer + offset, const_cast<const void *>(value), bytes);
  return KPAR_WATCH_USES & KPAR_WATCH_STEERED && !is_safe ? (T *)(by.watch->idle - offset)
                                                          : pointer;
}

// It has at most so many bytes.
template <class T>
KPAR_INLINE T *watched_string(const watcher &by, unsigned number, T *pointer, unsigned long offset,
                              const volatile void *value, unsigned long most) {
  unsigned long bytes = 0;
  while (bytes < most && pointer[bytes++]) continue;
  return watched(by, number, pointer, offset, value, bytes);
}

// Returns the subscript of an inner loop's section, or one that is safe.
static KPAR_INLINE long within(const watcher &by, unsigned number, unsigned extent, long subscript,
                               unsigned long size, long first, unsigned long bytes) {
  if ((unsigned long)(subscript - first) < bytes / size) return subscript;
  kpar_note_misuse(&by, KPAR_MISUSE, by.watch->uses[number], extent);
  return first;
}

static KPAR_INLINE void undo(const kpar_watch *watch) {
  KPAR_FOR (unsigned long page = blockIdx.x; !(page >> watch->page_bits); page += gridDim.x) {
    if (!watch->pages[page].has_stores || watch->pages[page].tag & KPAR_TAG_SCRATCH) continue;
    KPAR_FOR (unsigned long cell = page * KPAR_PAGE_CELLS + threadIdx.x;
              cell / KPAR_PAGE_CELLS == page; cell += blockDim.x)
      if (watch->writers[cell]) kpar_undo_cell(watch, cell, &watch->first_values[cell]);
  }
}

} // namespace kpar

#endif
