// What the watched copy of a kernel calls; see kpar/watch.h. A file first defines KPAR_WATCH_USES
// as all the flags that its accesses have, so that no code is compiled for the others.
#ifndef KPAR_DEVICE_WATCH_CUH
#define KPAR_DEVICE_WATCH_CUH

#include "../watch.h"
#include "group.cuh"

namespace kpar {

// One iteration, at any level. All the threads that run it keep equal copies.
struct watcher : kpar_watcher {
  unsigned level;
  kpar_word end; // of the ids that its inner loops have taken
  kpar_private *privates;
  const char *workspace;

  // An iteration of the kernel's own loops. Ids wrap round, and are never 0.
  static KPAR_INLINE watcher of(const kpar_grid &grid, unsigned long order,
                                kpar_private *privates) {
    unsigned shift = grid.watch->shifts[0];
    kpar_word id = ((order & ((1ULL << (KPAR_ID_BITS - 1 - shift)) - 1)) + 1) << shift;
    kpar_word next = id + (1ULL << grid.watch->shifts[1]);
    return {{grid.watch, id, {shift, grid.watch->shifts[1]}, {next, ~0ULL}},
            0,
            next,
            privates,
            grid.workspace};
  }

  // Ids from this one on are not those of its inner loops.
  KPAR_INLINE kpar_word limit() const { return id + (1ULL << watch->shifts[level]); }

  // An iteration of its current inner loop. One for which no id is left counts as this one.
  KPAR_INLINE watcher inner(unsigned long order) const {
    watcher made = *this;
    unsigned shift = watch->shifts[++made.level];
    bool fits = since[level] < limit() && order < (limit() - since[level]) >> shift;
    if (fits) made.id = since[level] + (order << shift);
    if (!level) made.since[1] = made.end = fits ? made.id + 1 : ~0ULL;
    return made;
  }

  // After an inner loop. Until the next barrier, loops give equal iterations the same id.
  KPAR_INLINE void ran(unsigned long trips) {
    unsigned shift = watch->shifts[level + 1];
    bool fits = since[level] < limit() && trips < (limit() - since[level]) >> shift;
    kpar_word taken = fits ? since[level] + (trips << shift) : limit();
    if (taken > end) end = taken;
  }

  KPAR_INLINE void wait() { since[level] = end; }

  // Only where no other thread would wait for the iteration in vain.
  KPAR_INLINE bool skips() const { return KPAR_PEEK(watch->finding.kind) != 0; }
};

static __device__ __noinline__ void note(const watcher &by, unsigned number, unsigned uses,
                                         const void *at, const void *value, unsigned long bytes) {
  unsigned long address = reinterpret_cast<unsigned long>(at), owner = 0;
  uses &= KPAR_WATCH_USES;
  if (uses & KPAR_WATCH_PRIVATE && by.privates)
    kpar_note_private(&by, by.privates, number, uses, address, bytes);
  if (uses & KPAR_WATCH_SCRATCH) owner = by.id >> by.shifts[0];
  if (uses & (KPAR_WATCH_MIXED | KPAR_WATCH_SCRATCH | KPAR_WATCH_PRIVATE) &&
      (__isLocal(at) || owner > KPAR_WATCHED_TEAMS))
    return;
  if (uses & KPAR_WATCH_MIXED &&
      (__isShared(at) ||
       address - reinterpret_cast<unsigned long>(by.workspace) < by.watch->scratch_bytes))
    return;
  const kpar_watcher flat = {by.watch, by.id, {0, 0}, {0, 0}};
  kpar_note_access(KPAR_WATCH_USES & KPAR_WATCH_INNER_LEVELS ? &by : &flat, number, uses, address,
                   reinterpret_cast<unsigned long>(value), bytes, unsigned(owner));
}

// Returns the pointer.
template <class T>
KPAR_INLINE T *watched(const watcher &by, unsigned number, T *pointer, unsigned long offset,
                       const volatile void *value, unsigned long bytes) {
  if (unsigned uses = by.watch->uses[number])
    note(by, number, uses, (const char *)pointer + offset, const_cast<const void *>(value), bytes);
  return pointer;
}

static __device__ __noinline__ void undo(const kpar_watch *watch) {
  KPAR_FOR (unsigned long page = blockIdx.x; !(page >> watch->page_bits); page += gridDim.x)
    KPAR_FOR (unsigned cell = threadIdx.x; watch->tags[page] && cell < KPAR_PAGE_CELLS;
              cell += blockDim.x)
      kpar_undo_cell(watch, page * KPAR_PAGE_CELLS + cell);
}

} // namespace kpar

#endif
