/* Which launches are watched, and for what.
 *
 * The first of each kind is. The next is due once the kernel has done 4,096 times the work of the
 * launch at hand, which keeps watching under 3% of its time even where a watched iteration takes
 * 100 times as long. A kernel that the optimiser has scheduled may be far faster still. Counting
 * work, and not time, makes every run of a program watch the same launches. */
#include "core/settings.h"
#include "core/state.h"
#include "dependences/dependences.h"
#include "dependences/history.h"
#include "support/list.h"
#include "support/ranges.h"

#include <kpar/watch.h>
#include <stdatomic.h>

/* Costs are in short iterations. */
enum {
  LAUNCHES_APART = 4096,
  SCHEDULED_APART = 1 << 16,
  HOST_LAUNCH_COST = 16,
  GPU_LAUNCH_COST = 1 << 14,
  WATCH_COST = 1 << 14, /* of setting one up */
  LONG_TRIPS = 2048,
  MOST_IDLE_WATCHES = 4,
  DEFAULT_MIB = 256,
  FEWEST_PAGE_BITS = 5,
  TEAM_ID_BITS = 40,
  MOST_PLACES = 1 << 12
};

static bool is_scheduled(const struct kpar_launch *launch) {
  return !launch->on_host && launch->schedule_count;
}

/* A small table often lies just before an array, so pointers that are only near do not count. */
static bool is_suspect(const struct kpar_launch *launch) {
  return launch->doubts & ~(unsigned)(KPAR_DOUBT_LONG | KPAR_DOUBT_NEAR);
}

static bool is_due(struct kpar_history *history, const struct kpar_launch *launch) {
  unsigned long work = atomic_load_explicit(&history->unwatched_work, memory_order_relaxed) +
                       launch->trips + (launch->on_host ? HOST_LAUNCH_COST : GPU_LAUNCH_COST);
  uint32_t kind = kpar_kind_of(launch);
  unsigned long apart = is_scheduled(launch) ? SCHEDULED_APART : LAUNCHES_APART;
  bool due =
      kpar_checking || !(history->watched & kind) || work / apart >= launch->trips + WATCH_COST;
  atomic_store_explicit(&history->unwatched_work, due ? 0 : work, memory_order_relaxed);
  if (due) history->watched |= kind;
  return due;
}

void kpar_watch_forget(const struct kpar_launch *launch) {
  kpar_history_of(launch->test)->watched &= ~kpar_kind_of(launch);
}

/* Stores that all change nothing, as in a first step from zeros, say little of later ones. Nor does
 * a launch that skips the very stores which its test has found to collide. */
void kpar_watch_count(const struct kpar_launch *launch, const struct kpar_watch *watch) {
  struct kpar_history *history = kpar_history_of(launch->test);
  if ((watch->has_kept || launch->doubts & KPAR_DOUBT_LATTICES) && !watch->has_changed &&
      history->idle_watches++ < (is_scheduled(launch) ? 1 : MOST_IDLE_WATCHES))
    kpar_watch_forget(launch);
}

static unsigned uses_of(const struct kpar_launch *launch, const struct kpar_watched_access *access,
                        enum kpar_aliasing aliasing) {
  unsigned uses = access->always | (is_suspect(launch) || aliasing ? access->at_times : 0);
  if (launch->on_host) uses &= ~(unsigned)(KPAR_WATCH_INNER_LEVELS | KPAR_WATCH_STEERED);
  if (launch->on_host && launch->kernel->pattern != KPAR_PATTERN_SCAN)
    uses &= ~(unsigned)KPAR_WATCH_AFTER_FINAL; /* the host runs an inner scan as it is written */
  if (!is_suspect(launch) && !(access->always & KPAR_WATCH_LEVELS) && !(uses & KPAR_WRITTEN))
    uses |= KPAR_WATCH_SPARE;
  return uses | (unsigned)(access - launch->test->watched) % MOST_PLACES << KPAR_WATCH_PLACE;
}

static unsigned bits_of(unsigned long number) { return 64 - (unsigned)__builtin_clzl(number | 1); }

/* An id takes the bits that the kernel's iterations need, and one to spare. Above those the host
 * may number its threads, and below them a team's inner levels share a fixed width. */
static void lay_out_marks(const struct kpar_launch *launch, struct kpar_watch *watch) {
  unsigned needed = (unsigned)kpar_min(bits_of(launch->trips) + 2, TEAM_ID_BITS), uses = 0;
  unsigned *shifts = watch->shifts;
  for (unsigned i = 0; i < watch->use_count; i++) uses |= watch->uses[i];
  shifts[0] = shifts[1] = shifts[2] = 64 - needed;
  if (launch->on_host && launch->test->flags & KPAR_MAY_KNOW_THREAD) {
    shifts[0] = shifts[1] = 64 - KPAR_THREAD_BITS;
    shifts[2] -= KPAR_THREAD_BITS;
  } else if (uses & KPAR_WATCH_INNER_LEVELS) {
    shifts[1] = shifts[2] = 64 - TEAM_ID_BITS;
    if (launch->kernel->flags & KPAR_KERNEL_VECTOR) shifts[1] = (shifts[0] + shifts[2]) / 2;
  }
  unsigned places = (unsigned)kpar_min(launch->test->watched_count, MOST_PLACES);
  watch->hash_mask = (1ULL << shifts[2]) - ((kpar_word)KPAR_MARK_PLACE << bits_of(places - 1));
}

/* Small elements may be parts of any other, once pointers are known to overlap. */
static void share_grain(struct kpar_watch *watch) {
  unsigned finest = 3;
  for (unsigned i = 0; i < watch->use_count; i++)
    if (watch->uses[i] & KPAR_WATCH_TASKS)
      finest = (unsigned)kpar_min(finest, kpar_grain_in(watch->uses[i]));
  for (unsigned i = 0; i < watch->use_count; i++)
    watch->uses[i] = (watch->uses[i] & ~(3U << KPAR_WATCH_GRAIN)) | finest << KPAR_WATCH_GRAIN;
}

/* Its extents follow it, and then its uses. */
static struct kpar_watch *new_watch(const struct kpar_launch *launch, enum kpar_aliasing aliasing) {
  const struct kpar_test *test = launch->test;
  struct kpar_watch header = {.extent_count = test->extent_count,
                              .use_count = test->access_numbers,
                              .is_final = test->flags & KPAR_CANNOT_UNDO};
  struct kpar_watch *watch = kpar_zeroed(kpar_watch_bytes(&header));
  *watch = header;
  watch->extents = (struct kpar_watched_extent *)(watch + 1);
  watch->uses = (unsigned *)(watch->extents + watch->extent_count);
  for (unsigned i = 0; i < test->extent_count; i++) {
    const struct kpar_tested_extent *extent = &test->extents[i];
    const long *values = launch->values + extent->value;
    watch->extents[i] = (struct kpar_watched_extent){(unsigned long)values[0],
                                                     values[1] > 0 ? (unsigned long)values[1] : 0,
                                                     extent->kind, extent->grain};
  }
  for (unsigned i = 0; i < test->watched_count; i++)
    watch->uses[test->watched[i].number] = uses_of(launch, &test->watched[i], aliasing);
  lay_out_marks(launch, watch);
  if (is_suspect(launch)) share_grain(watch);
  return watch;
}

/* A proof leaves out the atomics that matter only where pointers are close. */
static bool suspects_atomics(const struct kpar_launch *launch) {
  for (unsigned i = 0; is_suspect(launch) && i < launch->test->watched_count; i++) {
    const struct kpar_watched_access *access = &launch->test->watched[i];
    if (access->always & KPAR_WATCH_ATOMIC && access->at_times & KPAR_WATCH_LEVELS) return true;
  }
  return false;
}

static struct kpar_watch *watch_unproven(const struct kpar_launch *launch,
                                         enum kpar_aliasing aliasing) {
  enum kpar_proven proven = suspects_atomics(launch)
                                ? KPAR_NONE_PROVEN
                                : kpar_prove(launch, !aliasing && !is_suspect(launch));
  if (proven == KPAR_ALL_PROVEN) return NULL;
  struct kpar_watch *watch = new_watch(launch, aliasing);
  for (unsigned i = 0; proven == KPAR_READS_PROVEN && i < watch->use_count; i++)
    if (!(watch->uses[i] & KPAR_WRITTEN)) watch->uses[i] &= ~(unsigned)KPAR_WATCH_LEVELS;
  return watch;
}

struct kpar_watch *kpar_watch_if_due(struct kpar_launch *launch, enum kpar_aliasing aliasing) {
  struct kpar_history *history = kpar_history_of(launch->test);
  unsigned flags = launch->test->flags;
  unsigned needs = KPAR_NEEDS_WATCH | (launch->on_host ? 0 : KPAR_NEEDS_DEVICE_WATCH);
  if (!(flags & KPAR_MINDS_ALIASING)) aliasing = KPAR_DISTINCT;
  if (aliasing == KPAR_ALIASED) launch->doubts |= KPAR_DOUBT_ALIASED;
  if (!aliasing) launch->doubts &= ~(unsigned)(KPAR_DOUBT_WITHIN | KPAR_DOUBT_NEAR);
  if (!(flags & (launch->on_host ? KPAR_WATCHES_ON_HOST : KPAR_WATCHES_ON_DEVICE)) ||
      !(flags & needs || launch->doubts || aliasing))
    return NULL;
  if (launch->trips >= LONG_TRIPS) launch->doubts |= KPAR_DOUBT_LONG;
  if (!(history->dependent & kpar_kind_of(launch)))
    return is_due(history, launch) ? watch_unproven(launch, aliasing) : NULL;
  launch->collision = history->finding;
  return NULL;
}

unsigned long kpar_watch_bytes(const struct kpar_watch *watch) {
  return sizeof *watch + watch->extent_count * sizeof *watch->extents +
         watch->use_count * sizeof *watch->uses;
}

unsigned kpar_watch_page_bits(unsigned long bytes) {
  unsigned long most = (unsigned long)kpar_setting_number("KPAR_WATCH_MIB", DEFAULT_MIB) << 20;
  unsigned long pages = kpar_min(bytes, most) / KPAR_PAGE_BYTES;
  return pages >> FEWEST_PAGE_BITS ? 63 - (unsigned)__builtin_clzl(pages) : FEWEST_PAGE_BITS;
}

unsigned long kpar_watch_table_bytes(unsigned page_bits) {
  return (KPAR_PAGE_BYTES + sizeof(struct kpar_page)) << page_bits;
}

void kpar_watch_set_table(struct kpar_watch *watch, void *table, unsigned page_bits) {
  size_t cells = (size_t)KPAR_PAGE_CELLS << page_bits;
  watch->first_values = table;
  watch->writers = watch->first_values + cells;
  watch->readers[0] = watch->writers + cells;
  watch->readers[1] = watch->readers[0] + cells;
  watch->pages = (struct kpar_page *)(watch->readers[1] + cells);
  watch->page_bits = page_bits;
  watch->spare_pages = 1 << (page_bits - 3);
}
