/* A watched launch on host threads; see kpar/watch.h. */
#include "dependences/dependences.h"
#include "support/bytes.h"
#include "support/list.h"
#include "support/ranges.h"

#include <kpar/watch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { THREAD_BITS = 10, HUGE_PAGE_TRIPS = 1 << 15 };

/* For one stretch of iterations. */
struct thread {
  struct kpar_watcher watcher;
  struct kpar_buffer own; /* where this lies */
  uintptr_t frame;
  const struct kpar_buffer *buffers;
  unsigned buffer_count;
  struct kpar_private privates[KPAR_WATCHED_PRIVATES];
  struct page {
    uintptr_t first; /* element */
    long cell;       /* of that, or -1 */
  } pages[];         /* by an access's number: the latest that it used */
};

static _Thread_local struct thread *self;

/* Where iterations may share memory because they know that one thread runs them, the thread is the
 * outermost level, and the only one that counts. */
void kpar_watch_enter(struct kpar_watch *watch, unsigned long first, unsigned thread,
                      const void *frame, const struct kpar_buffer *buffers, unsigned buffer_count) {
  if (!watch) return;
  kpar_word id = first % (1ULL << (KPAR_ID_BITS - THREAD_BITS - 1));
  if (watch->shifts[0]) id |= (kpar_word)(thread % (1U << THREAD_BITS)) << watch->shifts[0];
  if (thread && KPAR_PEEK(watch->is_serial)) KPAR_POKE(watch->is_serial, 0);
  /* A buffer shares no cache line with other threads. */
  struct kpar_buffer own = {0};
  size_t bytes = sizeof *self + watch->use_count * sizeof *self->pages;
  self = memset(kpar_buffer_fit(&own, bytes, sizeof(kpar_word), "a watch"), 0, bytes);
  self->own = own;
  self->watcher =
      (struct kpar_watcher){watch, id, {watch->shifts[0], watch->shifts[1]}, {~0ULL, ~0ULL}};
  self->frame = (uintptr_t)frame;
  self->buffers = buffers;
  self->buffer_count = buffer_count;
}

/* The serial order gives the right result in spite of a collision, so then nothing is skipped. */
int kpar_watch_next(struct kpar_watch *watch) {
  if (!watch) return 1;
  self->watcher.id++;
  kpar_word found = KPAR_PEEK(watch->finding.kind);
  return !found || (found == KPAR_COLLISION && KPAR_PEEK(watch->is_serial));
}

void kpar_watch_leave(struct kpar_watch *watch) {
  if (!watch) return;
  struct kpar_buffer own = self->own;
  kpar_buffer_release(&own);
  self = NULL;
}

static bool is_own(uintptr_t at) {
  if (at >= (uintptr_t)__builtin_frame_address(0) && at < self->frame) return true;
  for (unsigned i = 0; i < self->buffer_count; i++)
    if (at - (uintptr_t)self->buffers[i].data < self->buffers[i].bytes) return true;
  return false;
}

__attribute__((noinline)) static void note(unsigned number, unsigned uses, uintptr_t at,
                                           uintptr_t value, size_t bytes) {
  if (uses & KPAR_WATCH_PRIVATE)
    kpar_note_private(&self->watcher, self->privates, number, uses, at, bytes);
  if (!(uses & KPAR_WATCH_MIXED && is_own(at)))
    kpar_note_access(&self->watcher, number, uses, at, value, bytes, 0);
}

/* The usual access is to one element of shared memory, often on the same page as the last time.
 * With the grain and the one level known, little is left of the general code. */
static inline __attribute__((always_inline)) void
note_element(unsigned number, unsigned uses, unsigned grain, uintptr_t at, uintptr_t value) {
  const struct kpar_watcher flat = {self->watcher.watch, self->watcher.id, {0, 0}, {0, 0}};
  struct page *page = &self->pages[number];
  uintptr_t element = at >> grain, first = element - element % KPAR_PAGE_CELLS;
  if (page->first != first) {
    *page =
        (struct page){first, kpar_find_cell(flat.watch, first, grain, 0, uses & KPAR_WATCH_SPARE)};
    if (page->cell < 0 && uses & KPAR_WATCH_SAVE) kpar_note_effect(flat.watch);
  }
  if (page->cell >= 0)
    kpar_mark_cell(&flat, number, uses, grain, page->cell + (long)(element - first), at, value);
}

__attribute__((hot)) void kpar_watch_access(unsigned number, const volatile void *address,
                                            const volatile void *stored, unsigned long bytes) {
  const unsigned unusual = KPAR_WATCH_MIXED | KPAR_WATCH_PRIVATE | KPAR_WATCH_EXTENTS;
  const uintptr_t at = (uintptr_t)address, value = (uintptr_t)stored;
  unsigned uses = self->watcher.watch->uses[number], grain = uses >> KPAR_WATCH_GRAIN;
  bool is_usual = !((uses & unusual) | self->watcher.shifts[0] | ((at | value) & (bytes - 1)));
  if (is_usual && bytes == 8 && grain == 3)
    note_element(number, uses, 3, at, value);
  else if (is_usual && bytes == 4 && grain == 2)
    note_element(number, uses, 2, at, value);
  else if (uses)
    note(number, uses, at, value, bytes);
}

long kpar_watch_subscript(struct kpar_watch *watch, unsigned number, unsigned extent,
                          long subscript, long size) {
  return watch ? kpar_note_subscript(&self->watcher, number, extent, subscript, size) : subscript;
}

void kpar_watch_private(struct kpar_watch *watch, unsigned extent, const volatile void *copy) {
  if (watch) kpar_start_private(watch, self->privates, extent, (uintptr_t)copy);
}

void kpar_watch_effect(void) { kpar_note_effect(self->watcher.watch); }

/* Before and after. */

/* To `watch->targets`, or back. Returns their bytes. */
static size_t copy_targets(const struct kpar_watch *watch, bool back) {
  size_t bytes = 0;
  for (unsigned i = 0; i < watch->extent_count; i++) {
    const struct kpar_watched_extent *extent = &watch->extents[i];
    if (extent->kind != KPAR_EXTENT_TARGET || !extent->bytes) continue;
    char *target = kpar_pointer(extent->start);
    if (watch->targets && back) kpar_raw_copy(target, watch->targets + bytes, extent->bytes);
    if (watch->targets && !back) kpar_raw_copy(watch->targets + bytes, target, extent->bytes);
    bytes += extent->bytes;
  }
  return bytes;
}

/* Only the pages that are used take memory. */
static bool map_table(struct kpar_watch *watch, const struct kpar_launch *launch) {
  unsigned page_bits = kpar_watch_page_bits(SIZE_MAX);
  size_t bytes = kpar_watch_table_bytes(page_bits);
  void *table =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (table == MAP_FAILED) return false;
  bool is_short = launch->trips < HUGE_PAGE_TRIPS && launch->kernel->flags & KPAR_KERNEL_LIGHT;
  madvise(table, bytes, is_short ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
  kpar_watch_set_table(watch, table, page_bits);
  return true;
}

void kpar_host_watch_begin(struct kpar_launch *launch) {
  struct kpar_watch *watch = kpar_watch_if_due(launch, KPAR_ALIASING_UNKNOWN);
  if (!watch || !map_table(watch, launch)) {
    free(watch);
    return;
  }
  if (launch->test->flags & KPAR_MAY_KNOW_THREAD)
    watch->shifts[0] = watch->shifts[1] = KPAR_ID_BITS - THREAD_BITS;
  watch->is_serial = launch->kernel->pattern != KPAR_PATTERN_SCAN;
  watch->targets = kpar_zeroed(copy_targets(watch, false) + 1);
  copy_targets(watch, false);
  launch->watch = watch;
}

static bool is_stored_as(struct kpar_watch *watch, uintptr_t at, unsigned grain) {
  long cell = kpar_find_cell(watch, at >> grain, grain, 0, true);
  return cell >= 0 && watch->stores[cell].writer;
}

/* Of bytes that were stored as elements of two sizes, it is not known which value is the first. */
static bool can_undo(struct kpar_watch *watch) {
  watch->spare_pages = 0;
  for (size_t page = 0; !watch->is_final && !(page >> watch->page_bits); page++) {
    unsigned grain = watch->tags[page] ? kpar_grain_of(watch, page) : 3;
    for (size_t cell = page * KPAR_PAGE_CELLS; grain < 3 && cell / KPAR_PAGE_CELLS == page; cell++)
      for (unsigned wider = grain + 1; wider <= 3 && watch->stores[cell].writer; wider++)
        if (is_stored_as(watch, kpar_address_of(watch, cell), wider)) return false;
  }
  return !watch->is_final;
}

static void undo(const struct kpar_watch *watch) {
  for (size_t page = 0; !(page >> watch->page_bits); page++)
    for (size_t cell = 0; watch->tags[page] && cell < KPAR_PAGE_CELLS; cell++)
      kpar_undo_cell(watch, page * KPAR_PAGE_CELLS + cell);
  copy_targets(watch, true);
}

/* A kernel's sums must have the same bits whether it is watched or not. */
bool kpar_host_watch_end(struct kpar_launch *launch) {
  struct kpar_watch *watch = launch->watch;
  bool undoes =
      !watch->finding.kind && launch->test->flags & KPAR_WATCH_ROUNDS_APART && can_undo(watch);
  kpar_watch_count(launch, watch);
  if (watch->finding.kind) {
    kpar_watch_conclude(launch, watch, watch->is_serial || can_undo(watch));
    undoes = !watch->is_serial;
  }
  if (undoes) undo(watch);
  munmap(watch->stores, kpar_watch_table_bytes(watch->page_bits));
  free(watch->targets);
  free(watch);
  launch->watch = NULL;
  return undoes;
}
