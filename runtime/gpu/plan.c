/* Chooses the shape of a launch. The device side of each shape is in <kpar/device/loops.cuh>. */
#include "gpu/plan.h"

#include "core/lock.h"
#include "gpu/counts.h"
#include "gpu/plan_scratch.h"
#include "gpu/schedules.h"
#include "tools/launch_tuning.h"

enum {
  USUAL_BLOCK = 256,
  MOST_BLOCKS = 0x7fffffff,
  MOST_RESIDENT_BLOCKS = 32,
  SMALL_TEAM_WAVES = 16,
  CACHE_BYTES = 192 << 10, /* a multiprocessor's own, and about its share of the second level */
  LEAST_BLOCKS = 5,
  BLOCK_OVERHEAD = 1024, /* shared memory that the driver keeps for itself */
  TEAM_IS_BLOCK = 10     /* as team_shift */
};

static struct kpar_divisor divisor(count value) {
  unsigned shift = log2_up(value);
  __extension__ unsigned __int128 excess = (1UL << shift) - value;
  return (struct kpar_divisor){value, (count)((excess << 64) / value) + 1, shift};
}

static count resident_blocks(const struct kpar_limits *limits, const struct kpar_plan *plan) {
  count threads = pieces(plan->threads, KPAR_WARP) * KPAR_WARP;
  count registers = larger(pieces(limits->registers, 8), 1) * 8 * threads;
  count blocks = smaller(limits->threads_per_multiprocessor / threads, MOST_RESIDENT_BLOCKS);
  blocks = smaller(blocks, limits->registers_per_multiprocessor / registers);
  blocks = smaller(blocks, limits->shared_per_multiprocessor /
                               (plan->shared_bytes + limits->static_shared + BLOCK_OVERHEAD));
  return larger(blocks, 1) * limits->multiprocessors;
}

static void tune(const struct kpar_launch *launch, struct kpar_plan *plan, size_t count,
                 struct kpar_knob *knobs) {
  if (!(launch->kernel->flags & KPAR_KERNEL_FIXED_ORDER) && !launch->watch)
    plan->tuning = kpar_tune_launch(launch, count, knobs);
}

/* Flat kernels. */

/* The widest span of at most 2^most that leaves few threads past the end of a row. */
static unsigned span_shift(count length, unsigned most) {
  unsigned shift = (unsigned)smaller(log2_up(length), most);
  while (shift > 3 && pieces(length, 1UL << shift) * (1UL << shift) > length + length / 8) shift--;
  return shift;
}

static void tile_nest(unsigned rank, count row_start, struct kpar_plan *plan) {
  struct kpar_grid *grid = &plan->grid;
  unsigned room = log2_up(plan->threads), x = rank - 1, z = rank > 2 ? rank - 3 : 0;
  count spans[KPAR_MAX_COLLAPSE] = {1, 1, 1, 1, 1, 1, 1, 1};
  grid->x_shift = span_shift(grid->counts[x], rank > 2 ? (unsigned)smaller(room, 6) : room);
  spans[x] = 1UL << grid->x_shift;
  /* An interior loop, from 1 to n - 2, has the room in its last tile. */
  count lead = row_start % smaller(spans[x], KPAR_WARP);
  if (lead <= -grid->counts[x] % spans[x]) grid->x_lead = (unsigned)lead;
  if (rank > 2) {
    grid->y_shift = (unsigned)smaller(log2_up(grid->counts[x - 1]), room - grid->x_shift);
    spans[x - 1] = 1UL << grid->y_shift;
  }
  spans[z] = (count)(plan->threads >> (grid->x_shift + grid->y_shift)) * grid->per_thread;
  grid->tiles = 1;
  for (unsigned d = 0; d < rank; d++) {
    count across = pieces(grid->counts[d], spans[d]);
    if (d) grid->across[d] = divisor(across);
    grid->tiles *= across;
  }
}

static void shape_flat(const struct kpar_launch *launch, const struct kpar_schedule *schedule,
                       const struct kpar_limits *limits, struct kpar_plan *plan) {
  bool light = schedule->flags & KPAR_LIGHT_POINTS;
  bool reduces = launch->kernel->pattern == KPAR_PATTERN_REDUCE;
  count trips = product(schedule->counts, 0, schedule->rank);
  count most = power_down(smaller(limits->threads_per_block, kpar_scratch_thread_limit(launch)));
  most = larger(most, KPAR_WARP);
  count block = smaller(USUAL_BLOCK, most), per_thread = 1;
  /* Costly iterations should reach every multiprocessor before they fill one. */
  while (!light && block > KPAR_WARP && trips < 2 * block * limits->multiprocessors) block /= 2;
  if (light && (reduces || trips >= KPAR_UNROLL * capacity(limits))) per_thread = KPAR_UNROLL;
  if (light && (reduces || schedule->rank > 2 || schedule->flags & KPAR_SMALL_ELEMENTS) &&
      trips >= KPAR_DEEP_UNROLL * capacity(limits))
    per_thread = KPAR_DEEP_UNROLL;
  struct kpar_knob knobs[] = {
      {KPAR_KNOB_BLOCK_SIZE, KPAR_WARP, (unsigned)most, (unsigned)block},
      {KPAR_KNOB_PER_THREAD, 1, 32, (unsigned)per_thread},
  };
  tune(launch, plan, 2, knobs);
  plan->threads = knobs[0].value;
  plan->grid.per_thread = knobs[1].value;
  if (schedule->rank > 1)
    tile_nest(schedule->rank, schedule->row_start, plan);
  else
    plan->grid.tiles = pieces(schedule->counts[0], (count)plan->threads * plan->grid.per_thread);
}

static void plan_scan(struct kpar_launch *launch, const struct kpar_limits *limits,
                      struct kpar_plan *plan) {
  count bytes = launch->kernel->partial_bytes;
  bool light = launch->kernel->flags & KPAR_KERNEL_LIGHT;
  plan->threads = KPAR_SCAN_THREADS(bytes);
  plan->grid.tiles = pieces(launch->trips, (count)plan->threads * KPAR_SCAN_ITEMS(bytes, light));
  if (plan->grid.tiles > MOST_BLOCKS)
    kpar_task_fail("it has too many iterations for one scan; split the loop");
  plan->blocks = (unsigned)plan->grid.tiles;
  plan->shared_bytes = KPAR_EXCHANGE_BYTES(bytes) + KPAR_SCAN_CELLS(bytes, light) * bytes;
  if (plan->blocks > 1)
    plan->zeroed_bytes = plan->blocks * KPAR_TAGGED_WORDS(bytes) * sizeof(count);
  plan->workspace_bytes = plan->zeroed_bytes;
  kpar_place_shared(launch, limits, plan);
  kpar_place_global(launch, plan);
}

/* Teams. */

static count vector_length(const struct kpar_launch *launch) {
  if (!(launch->kernel->flags & KPAR_KERNEL_VECTOR)) return 1;
  if (launch->vector_length) return power_down(smaller((count)launch->vector_length, KPAR_WARP));
  return launch->vector_trips ? smaller(power_up(launch->vector_trips), KPAR_WARP) : 8;
}

/* Enough threads to fill the device, and no more than that unless each has plenty to do: a wider
 * team pays more for every barrier and reduction. */
static count team_size(const struct kpar_launch *launch, const struct kpar_limits *limits,
                       count lanes) {
  count useful = launch->thread_trips ? power_up(launch->thread_trips) : USUAL_BLOCK;
  count size = launch->thread_trips ? smaller(larger(useful / 16, 8), USUAL_BLOCK) : 8;
  size = larger(size, power_up(pieces(capacity(limits), launch->trips)));
  /* A team that holds much shared memory should put a matching share of the threads to work. */
  count shared = smaller(kpar_team_scratch_bytes(launch), limits->shared_per_block);
  size = larger(size, power_up(shared * limits->threads_per_multiprocessor /
                               limits->shared_per_multiprocessor));
  if (launch->trips >= 2UL * limits->multiprocessors && shared < limits->shared_per_block / 4)
    size = smaller(size, USUAL_BLOCK);
  return smaller(larger(size / lanes, 1), useful);
}

static void shape_team(struct kpar_launch *launch, const struct kpar_limits *limits,
                       struct kpar_plan *plan) {
  struct kpar_grid *grid = &plan->grid;
  count lanes = vector_length(launch);
  count most =
      smaller(limits->threads_per_block, larger(kpar_scratch_thread_limit(launch), KPAR_WARP)) /
      lanes;
  if (launch->team_size) most = smaller(most, (count)launch->team_size);
  count size =
      launch->team_size ? most : smaller(team_size(launch, limits, lanes), power_down(most));
  struct kpar_knob knob = {KPAR_KNOB_TEAM_SIZE, 1, (unsigned)power_down(most), (unsigned)size};
  tune(launch, plan, 1, &knob);
  grid->vector_shift = log2_up(lanes);
  grid->team_threads = knob.value * (unsigned)lanes;
  grid->tiles = launch->trips;
  for (unsigned d = 1; d < launch->kernel->rank; d++) grid->across[d] = divisor(grid->counts[d]);
  if (grid->team_threads > KPAR_WARP) {
    grid->team_shift = TEAM_IS_BLOCK;
    plan->threads = grid->team_threads;
    return;
  }
  grid->team_shift = log2_up(grid->team_threads);
  count teams = smaller(smaller(USUAL_BLOCK, most * lanes) >> grid->team_shift, launch->trips);
  teams = smaller(teams, limits->shared_per_block / 8 / larger(kpar_team_scratch_bytes(launch), 1));
  plan->threads = (unsigned)larger(teams, 1) << grid->team_shift;
}

/* Schedules. */

static void shape_lanes(const struct kpar_schedule *schedule, struct kpar_plan *plan) {
  struct kpar_grid *grid = &plan->grid;
  grid->team_threads = schedule->lanes;
  grid->team_shift = schedule->lanes > KPAR_WARP ? TEAM_IS_BLOCK : log2_up(schedule->lanes);
  grid->tiles = product(grid->counts, 0, schedule->rank);
  for (unsigned d = 1; d < schedule->rank; d++) grid->across[d] = divisor(grid->counts[d]);
  plan->threads = schedule->lanes > KPAR_WARP ? schedule->lanes : KPAR_LANE_BLOCK;
}

static void shape_stretches(const struct kpar_schedule *schedule, const struct kpar_limits *limits,
                            struct kpar_plan *plan) {
  struct kpar_grid *grid = &plan->grid;
  shape_lanes(schedule, plan);
  grid->per_thread = (unsigned)smaller(power_up(grid->tiles / capacity(limits)), schedule->turns);
  grid->tiles = pieces(grid->tiles, (count)KPAR_WARP * grid->per_thread);
}

static void shape_tiles(const struct kpar_schedule *schedule, struct kpar_plan *plan) {
  struct kpar_grid *grid = &plan->grid;
  unsigned columns = schedule->rank - schedule->tile.column_rank;
  unsigned rows = columns - schedule->tile.row_rank;
  grid->tiles = product(grid->counts, 0, rows) *
                pieces(product(grid->counts, rows, columns), schedule->tile.rows) *
                pieces(product(grid->counts, columns, schedule->rank), schedule->tile.columns);
  for (unsigned d = 1; d < schedule->rank; d++) grid->across[d] = divisor(grid->counts[d]);
  plan->threads = schedule->tile.threads;
}

/* So many blocks that the rows which they read again stay in the cache. */
static count blocks_in_cache(const struct kpar_schedule *schedule, const struct kpar_limits *limits,
                             const struct kpar_plan *plan) {
  count row = larger((count)schedule->inner_trips * schedule->trip_bytes, 1);
  count each = CACHE_BYTES / (row * (plan->threads >> plan->grid.team_shift));
  return larger(each, LEAST_BLOCKS) * limits->multiprocessors;
}

/* Blocks that own something stay, and take tile after tile. `global` is the scratch of each. */
static count block_count(const struct kpar_kernel *kernel, const struct kpar_schedule *schedule,
                         const struct kpar_limits *limits, const struct kpar_plan *plan,
                         count global) {
  bool team = plan->grid.team_threads, reduces = kernel->pattern == KPAR_PATTERN_REDUCE;
  count per_block = team ? larger(plan->threads >> plan->grid.team_shift, 1) : 1;
  count blocks = smaller(pieces(plan->grid.tiles, per_block), MOST_BLOCKS);
  if (reduces || global || schedule->flags & KPAR_KEEPS_BINS)
    blocks = smaller(blocks, resident_blocks(limits, plan));
  /* An iteration with a loop walks data of its own, and the cache cannot hold that for every
   * thread. */
  bool is_flat = !(kernel->flags & KPAR_KERNEL_TEAM) && schedule->mapping != KPAR_BY_STRETCHES;
  if (reduces && is_flat && !(schedule->flags & KPAR_LIGHT_POINTS))
    blocks = smaller(blocks, larger(capacity(limits) / 2 / plan->threads, 1));
  /* Small teams take several turns each, to spread the cost of starting a block. */
  if (per_block > 1) blocks = smaller(blocks, SMALL_TEAM_WAVES * resident_blocks(limits, plan));
  if (schedule->flags & KPAR_REREADS)
    blocks = smaller(blocks, blocks_in_cache(schedule, limits, plan));
  return global ? smaller(blocks, kpar_affordable_blocks(global, limits)) : blocks;
}

void kpar_plan_schedule(struct kpar_launch *launch, const struct kpar_schedule *schedule,
                        const struct kpar_limits *limits, struct kpar_plan *plan) {
  const struct kpar_kernel *kernel = launch->kernel;
  *plan = (struct kpar_plan){0};
  for (unsigned d = 0; d < schedule->rank; d++) plan->grid.counts[d] = schedule->counts[d];
  if (kernel->pattern == KPAR_PATTERN_SCAN) {
    plan_scan(launch, limits, plan);
    return;
  }
  if (schedule->mapping == KPAR_BY_LANES || schedule->mapping == KPAR_BY_TEAMS)
    shape_lanes(schedule, plan);
  else if (kernel->flags & KPAR_KERNEL_TEAM)
    shape_team(launch, limits, plan);
  else if (schedule->mapping == KPAR_BY_STRETCHES)
    shape_stretches(schedule, limits, plan);
  else if (schedule->mapping == KPAR_BY_TILES)
    shape_tiles(schedule, plan);
  else
    shape_flat(launch, schedule, limits, plan);

  for (unsigned i = 0; i < launch->scratch_count && schedule->mapping == KPAR_BY_LANES; i++)
    if (launch->scratch[i].owner == KPAR_PER_LANE) launch->scratch[i].owner = KPAR_PER_TEAM;
  count slot = kernel->pattern == KPAR_PATTERN_REDUCE ? larger(kernel->partial_bytes, 1) : 0;
  if (plan->grid.team_threads > KPAR_WARP) slot = larger(slot, kernel->exchange_bytes);
  plan->shared_bytes = KPAR_EXCHANGE_BYTES(slot);
  count global = kpar_place_shared(launch, limits, plan);
  plan->blocks = (unsigned)block_count(kernel, schedule, limits, plan, global);
  count work = larger((count)schedule->inner_trips, schedule->flags & KPAR_LIGHT_POINTS ? 1 : 8);
  plan->is_brief = product(schedule->counts, 0, schedule->rank) <= 4 * capacity(limits) / work;
  if (plan->blocks > 1) plan->workspace_bytes = plan->blocks * kernel->partial_bytes;
  kpar_place_global(launch, plan);
}

void kpar_plan_launch(struct kpar_launch *launch, const struct kpar_limits *limits,
                      struct kpar_plan *plan) {
  const struct kpar_kernel *kernel = launch->kernel;
  struct kpar_schedule as_written = {.flags =
                                         kernel->flags & KPAR_KERNEL_LIGHT ? KPAR_LIGHT_POINTS : 0,
                                     .rank = kernel->rank,
                                     .row_start = launch->row_start};
  for (unsigned d = 0; d < kernel->rank; d++) as_written.counts[d] = launch->counts[d];
  kpar_plan_schedule(launch, &as_written, limits, plan);
}
