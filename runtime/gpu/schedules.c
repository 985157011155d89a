/* See schedules.h. docs/optimiser.md gives the reasons for the numbers. */
#include "gpu/schedules.h"

#include "gpu/counts.h"
#include "support/ranges.h"

#include <kpar/grid.h>

enum {
  USUAL_TRIPS = 32, /* of an inner loop that no launch can count, such as a sparse row */
  LEAST_TILE_SIDE = 16
};

static unsigned long size_of(long value) { return value < 0 ? -(count)value : (count)value; }

__extension__ typedef __int128 wide;

struct distances {
  wide low, high;
};

/* What a stride and its two counts can add to the distance between two accesses. */
static struct distances reach_of(const long *stride) {
  wide first = (wide)stride[0] * (kpar_larger(stride[1], 1) - 1);
  wide second = (wide)stride[0] * (1 - kpar_larger(stride[2], 1));
  return first < second ? (struct distances){first, second} : (struct distances){second, first};
}

/* Any number of whole rows may be added to the distance. What is left of it must stay below one
 * step of the axis, and with the whole axis below one row. */
static bool fits_in_row(struct distances rest, const long *axis, wide row) {
  wide step = size_of(axis[0]), middle = (rest.low + rest.high) / 2;
  wide rows = row ? (middle + (middle < 0 ? -row : row) / 2) / row * row : 0;
  wide low = rest.low - rows, high = rest.high - rows;
  return -low < step && high < step &&
         (!row || (-(low + reach_of(axis).low) < row && high + reach_of(axis).high < row));
}

/* Strides above the axis's are all multiples of some row. A large offset may count as one too. */
int kpar_keeps_apart(long offset, long low, long high, int rank, const long *strides_and_counts) {
  const long *axis = strides_and_counts;
  struct distances rest = {low, high};
  count row = 0;
  for (const long *next = axis + 3; --rank > 0; next += 3) {
    if (next[1] <= 1 && next[2] <= 1) continue;
    if (size_of(next[0]) >= KPAR_MOST_STRIDE) return 0;
    if (size_of(next[0]) < size_of(axis[0]))
      rest.low += reach_of(next).low, rest.high += reach_of(next).high;
    else
      row = kpar_common_divisor(row, size_of(next[0]));
  }
  if (size_of(offset) >= KPAR_MOST_STRIDE) return 0;
  if (axis[1] <= 1 && axis[2] <= 1) return 1;
  return size_of(axis[0]) < KPAR_MOST_STRIDE &&
         (fits_in_row((struct distances){rest.low + offset, rest.high + offset}, axis, row) ||
          fits_in_row(rest, axis, kpar_common_divisor(row, size_of(offset))));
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

/* The kernel would sample its sparse rows. That is a waste if all its data could not hold long
 * ones, and a thread for each row keeps the device busy. */
static bool has_short_rows(const struct kpar_schedule *schedule, size_t bytes,
                           const struct kpar_limits *limits) {
  count rows = product(schedule->counts, 0, schedule->rank);
  return !schedule->inner_trips && rows >= capacity(limits) / 2 &&
         bytes / rows < KPAR_LONG_ROW * schedule->trip_bytes;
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

static bool pays(const struct kpar_schedule *schedule, size_t bytes,
                 const struct kpar_limits *limits) {
  if (schedule->mapping == KPAR_BY_LANES)
    return suits_lanes(schedule, limits) && !has_short_rows(schedule, bytes, limits);
  if (schedule->mapping == KPAR_BY_TEAMS) /* a few teams are better wider */
    return product(schedule->counts, 0, schedule->rank) >= capacity(limits) / 4 / schedule->lanes;
  return schedule->mapping != KPAR_BY_TILES || fills_tiles(schedule, limits);
}

static bool is_safe(const struct kpar_schedule *schedule, struct kpar_data_facts data) {
  bool needs_rows = schedule->flags & KPAR_NEEDS_ROWS_APART;
  return schedule->holds && data.apartness >= (needs_rows ? KPAR_ROWS_APART : KPAR_ROOTS_APART) &&
         product(schedule->counts, 0, schedule->rank) - 1 < 1UL << 60;
}

const struct kpar_schedule *kpar_choose_schedule(const struct kpar_launch *launch,
                                                 struct kpar_data_facts data,
                                                 const struct kpar_limits *limits) {
  for (unsigned i = 0; i < launch->schedule_count; i++) {
    const struct kpar_schedule *schedule = &launch->schedules[i];
    if (is_safe(schedule, data) && pays(schedule, data.bytes, limits)) return schedule;
  }
  return NULL;
}

bool kpar_watched_schedule(const struct kpar_launch *launch, struct kpar_data_facts data,
                           struct kpar_schedule *watched) {
  for (unsigned i = 0; i < launch->schedule_count; i++) {
    if (!launch->schedules[i].watched_axes) continue;
    *watched = launch->schedules[i];
    const bool may_spread = is_safe(watched, data);
    for (unsigned axis = 0; axis < watched->rank && !may_spread; axis++)
      if (watched->watched_axes >> axis & 1) watched->counts[axis] = 1;
    watched->flags = 0;
    return true;
  }
  return false;
}
