/* Before and after a watched launch on host threads; see kpar/watch.h. */
#include "dependences/dependences.h"
#include "dependences/history.h"
#include "dependences/host_marks.h"
#include "support/bytes.h"
#include "support/list.h"
#include "support/ranges.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { HUGE_PAGE_TRIPS = 1 << 15 };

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

static size_t mapped_bytes(unsigned page_bits) {
  return kpar_watch_table_bytes(page_bits) + KPAR_COPIED_TAGS * sizeof(kpar_word);
}

/* Only the pages that are used take memory. */
static bool map_table(struct kpar_watch *watch, const struct kpar_launch *launch) {
  unsigned page_bits = kpar_watch_page_bits(SIZE_MAX);
  size_t bytes = mapped_bytes(page_bits);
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
  watch->is_serial = launch->kernel->pattern != KPAR_PATTERN_SCAN;
  for (unsigned i = 0; i < watch->use_count; i++)
    if (watch->uses[i] & KPAR_WATCH_TASKS) watch->busy |= 1UL << i % 64;
  watch->targets = kpar_zeroed(copy_targets(watch, false) + 1);
  copy_targets(watch, false);
  launch->watch = watch;
}

/* Elements of two sizes have cells of their own, so their marks are compared afterwards. */

/* 0 if that is the mark of a store which is only saved. */
static kpar_word if_doubted(const struct kpar_launch *launch, kpar_word mark) {
  const struct kpar_watch *watch = launch->watch;
  return watch->uses[kpar_access_of(launch->test, watch, mark)->number] & KPAR_WATCH_LEVEL ? mark
                                                                                           : 0;
}

/* Stores of two sizes do not agree even if their values do, so the writer counts as an update. */
static void compare_writer(const struct kpar_launch *launch, size_t written, size_t cell) {
  struct kpar_watch *watch = launch->watch;
  const unsigned *shifts = watch->shifts;
  const kpar_word writer = if_doubted(launch, watch->writers[written]);
  const kpar_word others[] = {watch->writers[cell], watch->readers[0][cell],
                              watch->readers[1][cell]};
  const struct kpar_watcher by = {watch, writer, {shifts[0], shifts[0], shifts[2]}, {~0ULL, ~0ULL}};
  for (size_t i = 0; writer && i < sizeof others / sizeof *others; i++)
    kpar_compare_marks(&by, KPAR_WATCH_LEVEL, writer | KPAR_MARK_UPDATES,
                       if_doubted(launch, others[i]));
}

static void compare_with_wider(const struct kpar_launch *launch, size_t page, unsigned wider) {
  struct kpar_watch *watch = launch->watch;
  const size_t first = page * KPAR_PAGE_CELLS;
  const long other =
      kpar_find_page(watch, kpar_tag_of(kpar_address_of(watch, first), wider, 0), true);
  if (other < 0 || !(watch->pages[page].has_stores || watch->pages[other].has_stores)) return;
  for (size_t cell = first; cell < first + KPAR_PAGE_CELLS; cell++) {
    const size_t whole = kpar_cell_in(other, kpar_address_of(watch, cell), wider);
    compare_writer(launch, cell, whole);
    compare_writer(launch, whole, cell);
  }
}

static void compare_sizes(const struct kpar_launch *launch) {
  struct kpar_watch *watch = launch->watch;
  unsigned grains = 0;
  for (unsigned i = 0; i < watch->use_count; i++)
    if (watch->uses[i] & KPAR_WATCH_LEVEL) grains |= 1U << kpar_grain_in(watch->uses[i]);
  if (!(grains & (grains - 1))) return;
  watch->spare_pages = 0;
  for (size_t page = 0; !watch->finding.kind && !(page >> watch->page_bits); page++)
    for (unsigned wider = 3; watch->pages[page].tag && wider > kpar_grain_of(watch, page); wider--)
      if (grains >> wider & 1) compare_with_wider(launch, page, wider);
}

static bool is_stored_as(struct kpar_watch *watch, uintptr_t at, unsigned grain) {
  long page = kpar_find_page(watch, kpar_tag_of(at, grain, 0), true);
  return page >= 0 && watch->writers[kpar_cell_in(page, at, grain)];
}

/* Of bytes that were stored as elements of two sizes, it is not known which value is the first. */
static bool can_undo(struct kpar_watch *watch) {
  watch->spare_pages = 0;
  for (size_t page = 0; !watch->is_final && !(page >> watch->page_bits); page++) {
    unsigned grain = watch->pages[page].has_stores ? kpar_grain_of(watch, page) : 3;
    for (size_t cell = page * KPAR_PAGE_CELLS; grain < 3 && cell / KPAR_PAGE_CELLS == page; cell++)
      for (unsigned wider = grain + 1; wider <= 3 && watch->writers[cell]; wider++)
        if (is_stored_as(watch, kpar_address_of(watch, cell), wider)) return false;
  }
  return !watch->is_final;
}

static void undo(const struct kpar_watch *watch) {
  for (size_t page = 0; !(page >> watch->page_bits); page++)
    for (size_t cell = 0; watch->pages[page].has_stores && cell < KPAR_PAGE_CELLS; cell++)
      if (watch->writers[page * KPAR_PAGE_CELLS + cell])
        kpar_undo_cell(watch, page * KPAR_PAGE_CELLS + cell,
                       kpar_page_copy(watch, page) + (cell << kpar_grain_of(watch, page)));
  copy_targets(watch, true);
}

/* A kernel's sums must have the same bits whether it is watched or not. */
bool kpar_host_watch_end(struct kpar_launch *launch) {
  struct kpar_watch *watch = launch->watch;
  compare_sizes(launch);
  bool undoes =
      !watch->finding.kind && launch->test->flags & KPAR_WATCH_ROUNDS_APART && can_undo(watch);
  kpar_watch_count(launch, watch);
  if (watch->finding.kind) {
    kpar_watch_conclude(launch, watch, watch->is_serial || can_undo(watch));
    undoes = !watch->is_serial;
  }
  if (undoes) undo(watch);
  munmap(watch->first_values, mapped_bytes(watch->page_bits));
  free(watch->targets);
  free(watch);
  launch->watch = NULL;
  return undoes;
}
