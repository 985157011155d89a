/* See schedules.h. docs/optimiser.md gives the reasons for the numbers. */
#include "gpu/schedules.h"

#include "gpu/counts.h"

#include <kpar/grid.h>

enum {
  USUAL_TRIPS = 32, /* of an inner loop that no launch can count, such as a sparse row */
  LEAST_TILE_SIDE = 16
};

static unsigned long size_of(long value) { return value < 0 ? -(count)value : (count)value; }

static count common_divisor(count a, count b) { return b ? common_divisor(b, a % b) : a; }

/* Strides below the axis's must fit between two of its steps. Those above must all be multiples of
 * something that the whole axis fits into. */
int kpar_keeps_apart(long bytes, int rank, const long *strides_and_counts) {
  count step = size_of(strides_and_counts[0]), above = 0;
  __extension__ unsigned __int128 below = (count)bytes, whole = step;
  for (const long *next = strides_and_counts + 2; --rank > 0; next += 2) {
    if (next[1] <= 1) continue;
    if (size_of(next[0]) >= KPAR_MOST_STRIDE) return 0;
    if (size_of(next[0]) < step)
      below += (__typeof__(below))size_of(next[0]) * (count)(next[1] - 1);
    else
      above = common_divisor(above, size_of(next[0]));
  }
  whole = whole * (count)(strides_and_counts[1] - 1) + below;
  return strides_and_counts[1] <= 1 ||
         (below <= step && step < KPAR_MOST_STRIDE && (!above || whole <= above));
}

bool kpar_wants_rows_apart(const struct kpar_launch *launch) {
  for (unsigned i = 0; i < launch->schedule_count; i++)
    if (launch->schedules[i].flags & KPAR_NEEDS_ROWS_APART) return true;
  return false;
}

/* Lanes pay where they make loads dense, and where there are too few points to fill the device. But
 * on a busy device, a whole warp needs several trips for each lane. */
static bool suits_lanes(const struct kpar_schedule *schedule, const struct kpar_limits *limits) {
  count trips = schedule->inner_trips ? (count)schedule->inner_trips : USUAL_TRIPS;
  count threads = product(schedule->counts, 0, schedule->rank) * schedule->lanes;
  bool needs_several = schedule->lanes == KPAR_WARP && threads > capacity(limits) / 2;
  if (trips < (needs_several ? 4UL : 1UL) * schedule->lanes) return false;
  return schedule->flags & KPAR_ALONG_ROWS || threads <= 2 * capacity(limits);
}

/* Large tiles must also be enough to keep every multiprocessor busy. */
static bool fills_tiles(const struct kpar_schedule *schedule, const struct kpar_limits *limits) {
  unsigned columns = schedule->rank - schedule->tile.column_rank;
  count height = product(schedule->counts, columns - schedule->tile.row_rank, columns);
  count width = product(schedule->counts, columns, schedule->rank);
  count tiles =
      product(schedule->counts, 0, schedule->rank) / schedule->tile.rows / schedule->tile.columns;
  if (schedule->tile.rows > KPAR_WARP && tiles < 3UL * limits->multiprocessors / 2) return false;
  return smaller(height, width) >= LEAST_TILE_SIDE && larger(height, width) < 1UL << 31 &&
         product(schedule->counts, 0, schedule->rank) < 1UL << 38 && /* a block for each */
         schedule->inner_trips >= LEAST_TILE_SIDE;
}

static bool pays(const struct kpar_schedule *schedule, const struct kpar_limits *limits) {
  if (schedule->mapping == KPAR_BY_LANES) return suits_lanes(schedule, limits);
  if (schedule->mapping == KPAR_BY_TEAMS) /* a few teams are better wider */
    return product(schedule->counts, 0, schedule->rank) >= capacity(limits) / 4 / schedule->lanes;
  return schedule->mapping != KPAR_BY_TILES || fills_tiles(schedule, limits);
}

const struct kpar_schedule *kpar_choose_schedule(const struct kpar_launch *launch,
                                                 enum kpar_apartness apartness,
                                                 const struct kpar_limits *limits) {
  for (unsigned i = 0; i < launch->schedule_count; i++) {
    const struct kpar_schedule *schedule = &launch->schedules[i];
    bool needs_rows = schedule->flags & KPAR_NEEDS_ROWS_APART;
    if (schedule->holds && apartness >= (needs_rows ? KPAR_ROWS_APART : KPAR_ROOTS_APART) &&
        product(schedule->counts, 0, schedule->rank) - 1 < 1UL << 60 && pays(schedule, limits))
      return schedule;
  }
  return NULL;
}
