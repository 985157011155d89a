/* Runs a grid: its blocks in order, and a block's threads in turns.
 *
 * Each warp runs as far as it can before the next starts, and so does each lane of a warp. The
 * order is drawn afresh, then reversed, in alternate rounds, so that a missing barrier soon shows.
 */
#include "device.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WARPS = STANDIN_MAX_THREADS / STANDIN_WARP, MAX_SLEEPY_ROUNDS = 1 << 20 };

struct uint3 threadIdx, blockIdx, blockDim, gridDim;
char *kpar_shared;
const struct launch *current_launch;
struct warp *current_warp;
unsigned current_lane;

static struct warp warps[MAX_WARPS];
static unsigned thread_count, warp_count;
static unsigned live, votes, last_votes;

static unsigned random_bits(void) {
  static uint64_t state;
  if (!state) {
    const char *seed = getenv("KPAR_STANDIN_SEED");
    state = 2 * (seed ? strtoull(seed, NULL, 0) : 0) + 0x9E3779B97F4A7C15U;
  }
  state *= 0xD1342543DE82EF95U;
  return (unsigned)(state >> 40);
}

/* Thread t has turn t ^ order. */
static unsigned next_order(void) {
  static unsigned order, rounds;
  order = rounds++ % 2 ? ~order : random_bits();
  return order % STANDIN_MAX_THREADS;
}

unsigned standin_lane(void) { return current_lane; }

unsigned standin_barrier(int predicate) {
  votes += predicate != 0;
  fiber_pause();
  return last_votes;
}

void standin_sleep(void) {
  current_warp->sleeping |= 1U << current_lane;
  fiber_pause();
}

void standin_preempt(void) {
  if (random_bits() % 8 == 0) standin_sleep();
}

enum standin_space standin_space_of(const volatile void *pointer) {
  if (is_on_a_fiber_stack(pointer)) return STANDIN_LOCAL;
  struct range dynamic = {kpar_shared, current_launch->dynamic_shared};
  bool shared =
      range_holds(dynamic, pointer) || range_holds(current_launch->static_shared, pointer);
  return shared ? STANDIN_SHARED : STANDIN_GLOBAL;
}

static void run_kernel(void) { current_launch->run(current_launch->parameters); }

static void run_thread(struct warp *warp, unsigned lane) {
  struct thread *thread = &warp->lanes[lane];
  current_warp = warp;
  current_lane = lane;
  threadIdx = thread->index;
  warp->ready &= ~(1U << lane);
  thread->fiber = thread->fiber ? fiber_resume(thread->fiber) : fiber_start(run_kernel);
  if (thread->fiber) return;
  live--;
  warp->live &= ~(1U << lane);
  if (warp->meeting) warp_recheck(warp);
}

/* Returns whether a thread has only slept, and wants another round. */
static bool run_round(void) {
  unsigned order = next_order();
  bool slept = false;
  for (unsigned turn = 0; turn < MAX_WARPS; turn++) {
    struct warp *warp = &warps[turn ^ (order / STANDIN_WARP)];
    for (unsigned step = 0; warp->ready; step++) {
      unsigned lane = (step ^ order) % STANDIN_WARP;
      if (warp->ready >> lane & 1) run_thread(warp, lane);
    }
    slept |= warp->sleeping != 0;
    warp->ready = warp->sleeping;
    warp->sleeping = 0;
  }
  return slept;
}

static void open_barrier(void) {
  for (struct warp *warp = warps; warp < warps + warp_count; warp++) {
    if (warp->meeting) {
      const struct thread *thread = &warp->lanes[__builtin_ctz(warp->meeting)];
      threadIdx = thread->index;
      device_fault(ERROR_LAUNCH_TIMEOUT,
                   "deadlock: it waits for lanes %#x, but lanes %#x are at __syncthreads and the "
                   "others use another mask",
                   thread->mask, warp->live & ~warp->meeting);
    }
    warp->ready = warp->live;
  }
  last_votes = votes;
  votes = 0;
}

static void run_block(void) {
  memset(current_launch->static_shared.start, GARBAGE, current_launch->static_shared.bytes);
  memset(kpar_shared, GARBAGE, current_launch->dynamic_shared);
  live = thread_count;
  for (unsigned i = 0; i < warp_count; i++) {
    unsigned lanes = thread_count - i * STANDIN_WARP;
    warps[i].live = warps[i].ready = lanes >= STANDIN_WARP ? ~0U : (1U << lanes) - 1;
  }
  while (live) {
    for (unsigned rounds = 0; run_round(); rounds++)
      if (rounds == MAX_SLEEPY_ROUNDS)
        device_fault(ERROR_LAUNCH_TIMEOUT, "deadlock: it keeps waiting, perhaps for a later block");
    open_barrier();
  }
}

/* So that it ends at an inaccessible page. */
static char *place_dynamic_shared(size_t bytes) {
  enum { ROOM = 1 << 18 };
  static char *room;
  if (!room) room = map_guarded(ROOM);
  return room + ROOM - (bytes + 15) / 16 * 16;
}

void run_grid(const struct launch *launch, struct uint3 grid, struct uint3 block) {
  current_launch = launch;
  gridDim = grid;
  blockDim = block;
  kpar_shared = place_dynamic_shared(launch->dynamic_shared);
  thread_count = block.x * block.y * block.z;
  warp_count = (thread_count + STANDIN_WARP - 1) / STANDIN_WARP;
  for (unsigned i = 0; i < thread_count; i++)
    warps[i / STANDIN_WARP].lanes[i % STANDIN_WARP].index =
        (struct uint3){i % block.x, i / block.x % block.y, i / block.x / block.y};
  for (blockIdx.z = 0; blockIdx.z < grid.z; blockIdx.z++)
    for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++)
      for (blockIdx.x = 0; blockIdx.x < grid.x; blockIdx.x++) run_block();
  current_launch = NULL;
}
