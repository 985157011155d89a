/* Tries to prove that a launch for which a watch is due has no collision. That takes more than the
 * test at each launch does, but far less than a watch.
 *
 * It reads the index arrays and the tables of pointers, like the inspector of Saltz and others
 * (1991). Each of their values stands for a row, and rows.c shows that rows lie apart. They can
 * then be taken to lie one after another, which makes `rows[i][j]` or `sum[key[i]]` a lattice.
 * Conditions are left out unless they are periodic, and each loop is taken to make its most trips.
 * So it may read values that the kernel never would, and first makes sure that it can. */
#include "dependences/proof.h"

#include "coherence/residence.h"
#include "coherence/transfer.h"
#include "core/busy.h"
#include "objects/allocations.h"
#include "support/pages.h"

#include <errno.h>
#include <kpar.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Memory. */

enum { FREE_BYTES = 64 << 10, MOST_WINDOWS = 64, POPULATE_READ = 22 /* since Linux 5.14 */ };

static bool can_read(struct kpar_extent at) {
  int error = errno;
  kpar_host_uses(at, KPAR_TO_READ);
  at = kpar_pages_round(at);
  kpar_busy_begin();
  bool can = !madvise(kpar_pointer(at.start), kpar_length(at), POPULATE_READ);
  kpar_busy_end();
  errno = error;
  return can;
}

/* A kernel may still be writing to pinned memory. Each fetch from the device costs a wait. */
static struct kpar_window *open_window(struct kpar_proof *proof, struct kpar_extent at) {
  struct kpar_place place = kpar_place_of(kpar_pointer(at.start));
  struct kpar_window window = {at, NULL};
  if (place.space == KPAR_DEVICE) {
    if (at.end > (uintptr_t)place.base + place.bytes || proof->windows.count > 4) return NULL;
    window.copy = kpar_resized(NULL, kpar_length(at), 1);
    kpar_fetch_bytes(window.copy, at.start, kpar_length(at));
  } else if (place.space != KPAR_HOST || !can_read(at)) {
    return NULL;
  } else {
    window.at = kpar_pages_round(at);
  }
  if (proof->windows.count == MOST_WINDOWS) proof->windows.count--;
  KPAR_APPEND(proof->windows) = window;
  return &proof->windows.items[proof->windows.count - 1];
}

struct kpar_slots_run kpar_open_slots(struct kpar_proof *proof, const struct kpar_formula *load,
                                      struct kpar_interval addresses, size_t extra) {
  const struct kpar_extent at = {(uintptr_t)addresses.low,
                                 (uintptr_t)addresses.high + load->bytes + extra};
  const struct kpar_window *window = NULL;
  const size_t cost = proof->reads_any_table && load->bytes == sizeof(void *) ? 0 : kpar_length(at);
  proof->has_failed |= !kpar_is_bounded(addresses) || addresses.low <= 0 || cost > proof->budget;
  if (proof->has_failed) return (struct kpar_slots_run){0};
  proof->budget -= cost;
  for (size_t i = proof->windows.count; !window && i-- > 0;)
    if (kpar_covers(proof->windows.items[i].at, at)) window = &proof->windows.items[i];
  if (!window) window = open_window(proof, at);
  proof->has_failed = !window;
  if (!window) return (struct kpar_slots_run){0};
  return (struct kpar_slots_run){
      window->copy ? window->copy + (at.start - window->at.start) : kpar_pointer(at.start),
      (size_t)(addresses.high - addresses.low) / (size_t)load->number + 1, (size_t)load->number};
}

/* Intervals. */

/* The steps mean something only if the values lie less than half the type's range apart. */
#define SUMMARISE(type, unsigned_type, value_at)                                                   \
  type least = value_at(0), most = least, lowest = (type)((unsigned_type) - 1 / 2),                \
       highest = -lowest;                                                                          \
  unsigned_type bits = 0;                                                                          \
  for (size_t i = 1; i < run.count; i++) {                                                         \
    const type value = value_at(i),                                                                \
               step = (type)((unsigned_type)value - (unsigned_type)value_at(i - 1));               \
    least = value < least ? value : least, most = value > most ? value : most;                     \
    lowest = step < lowest ? step : lowest, highest = step > highest ? step : highest;             \
    bits |= (unsigned_type)step;                                                                   \
  }                                                                                                \
  if ((type)((unsigned_type)most - (unsigned_type)least) < 0) lowest = highest = 0;                \
  return (struct kpar_summary) { {least, most}, {lowest, highest}, bits }

/* The usual index array, in vector lanes. */
static inline __attribute__((always_inline)) struct kpar_summary
summarise_in_lanes(struct kpar_slots_run run) {
  typedef __attribute__((aligned(1), may_alias)) int any_int;
#define INT_AT(i) ((const any_int *)run.first)[i]
  SUMMARISE(int, unsigned, INT_AT);
}

#ifdef __x86_64__
/* The first x86-64 had no vector minimum of ints. */
__attribute__((target("avx2"))) static struct kpar_summary
summarise_with_avx2(struct kpar_slots_run run) {
  return summarise_in_lanes(run);
}
#endif

static struct kpar_summary summarise_ints(struct kpar_slots_run run) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return summarise_with_avx2(run);
#endif
  return summarise_in_lanes(run);
}

static inline __attribute__((always_inline)) struct kpar_summary
summarise_any(struct kpar_slots_run run, unsigned bytes, bool is_signed) {
#define ANY_AT(i) kpar_integer_at(run.first + (i) * run.stride, bytes, is_signed)
  SUMMARISE(long, unsigned long, ANY_AT);
}

struct kpar_summary kpar_summarise(const struct kpar_formula *load, struct kpar_slots_run run) {
  if (load->bytes == sizeof(int) && run.stride == sizeof(int)) {
    struct kpar_summary summary = summarise_ints(run);
    if (load->is_signed || summary.values.low >= 0) return summary;
  }
  return KPAR_FOR_TYPE(load, summarise_any, run);
}

static struct kpar_interval load_interval(struct kpar_proof *proof,
                                          const struct kpar_formula *load) {
  struct kpar_interval addresses = kpar_interval_of(proof, load->a);
  struct kpar_slots_run run = kpar_open_slots(proof, load, addresses, 0);
  if (!run.count) return KPAR_ANY_VALUE;
  KPAR_APPEND(proof->loaded) =
      (struct kpar_extent){(uintptr_t)addresses.low, (uintptr_t)addresses.high + load->bytes};
  return kpar_summarise(load, run).values;
}

static struct kpar_interval counter_interval(struct kpar_proof *proof, unsigned counter) {
  const struct kpar_search *search = &proof->search;
  if (counter < search->rank) return (struct kpar_interval){0, search->values[counter] - 1};
  const struct kpar_tested_loop *loop = &search->test->loops[counter - search->rank];
  return kpar_counter_values(loop, kpar_interval_of(proof, loop->span));
}

/* A remainder or a quotient is periodic only on one side of zero. */
static struct kpar_interval compute(struct kpar_proof *proof, unsigned number) {
  const struct kpar_formula *formula = &proof->search.test->formulas[number];
  long value;
  if (formula->operation == KPAR_OP_COUNTER)
    return counter_interval(proof, (unsigned)formula->number);
  if (formula->operation == KPAR_OP_LOAD) return load_interval(proof, formula);
  if (!formula->a)
    return kpar_evaluate(&proof->search, number, &value) ? (struct kpar_interval){value, value}
                                                         : KPAR_ANY_VALUE;
  struct kpar_interval a = kpar_interval_of(proof, formula->a),
                       b = kpar_interval_of(proof, formula->b);
  if (a.low == a.high && b.low == b.high && formula->operation < KPAR_OP_LOAD &&
      kpar_apply(formula, a.low, b.low, &value))
    return (struct kpar_interval){value, value};
  if (formula->operation == KPAR_OP_REMAINDER || formula->operation == KPAR_OP_DIVIDE) {
    struct kpar_formula conversion = *formula;
    conversion.operation = KPAR_OP_CONVERT;
    proof->has_failed |= kpar_operate(&conversion, a, a).low < 0;
  }
  return kpar_operate(formula, a, b);
}

struct kpar_interval kpar_interval_of(struct kpar_proof *proof, unsigned formula) {
  if (!proof->is_evaluated[formula]) proof->intervals[formula] = compute(proof, formula);
  proof->is_evaluated[formula] = true;
  return proof->intervals[formula];
}

/* The proof. */

/* No conversion in a lattice's formulas may wrap round. */
static bool bound_lattices(struct kpar_proof *proof) {
  struct kpar_search *search = &proof->search;
  const struct kpar_test *test = search->test;
  unsigned loops = (1U << search->rank) - 1;
  for (const struct kpar_tested_access *access = test->accesses;
       access < test->accesses + test->access_count; access++) {
    if (!kpar_is_bounded(kpar_interval_of(proof, access->address))) return false;
    kpar_interval_of(proof, access->guard);
    loops |= access->loops;
  }
  for (unsigned i = 0; i < search->counter_count; i++) {
    struct kpar_interval values =
        loops >> i & 1 ? counter_interval(proof, i) : (struct kpar_interval){0};
    if (!kpar_is_bounded(values)) return false;
    search->trips[i] = values.high + 1;
  }
  return !proof->has_failed;
}

/* Its iterations, or those of its inner loops if a schedule has counted them. */
static size_t work_of(const struct kpar_launch *launch) {
  double most = (double)launch->trips;
  for (unsigned i = 0; i < launch->schedule_count; i++) {
    const struct kpar_schedule *schedule = &launch->schedules[i];
    double points = schedule->inner_trips ? (double)schedule->inner_trips : 1;
    for (unsigned axis = 0; axis < schedule->rank; axis++) points *= (double)schedule->counts[axis];
    if (schedule->holds && points > most) most = points;
  }
  return most < 0x1p60 ? (size_t)most : 1UL << 60;
}

/* One host thread reads the tables, and a GPU gets through a short iteration a thousand times as
 * fast. But a watch would also cost a launch its lanes or tiles. */
static size_t budget_for(const struct kpar_launch *launch) {
  if (!launch->on_host)
    return FREE_BYTES +
           (launch->schedule_count && launch->test->proof->flags & KPAR_MINDS_ALIASING
                ? 8 * launch->trips
                : 0) +
           work_of(launch) / 8;
  return launch->kernel->flags & KPAR_KERNEL_LIGHT ? FREE_BYTES + 256 * launch->trips : SIZE_MAX;
}

enum kpar_proven kpar_prove(const struct kpar_launch *launch, bool is_distinct) {
  const struct kpar_test *test = launch->test->proof;
  if (!test || !(test->flags & (launch->on_host ? KPAR_WATCHES_ON_HOST : KPAR_WATCHES_ON_DEVICE)))
    return KPAR_NONE_PROVEN;
  if (test->flags & KPAR_MINDS_ALIASING && !is_distinct) return KPAR_NONE_PROVEN;
  const unsigned rank = launch->kernel->rank, count = test->formula_count;
  struct kpar_proof proof = {.intervals = kpar_zeroed(count * sizeof *proof.intervals),
                             .is_evaluated = kpar_zeroed(count),
                             .budget = budget_for(launch),
                             .reads_any_table = !(launch->kernel->flags & KPAR_KERNEL_LIGHT)};
  proof.search = (struct kpar_search){.test = test,
                                      .values = launch->values,
                                      .rank = rank,
                                      .counter_count = rank + test->loop_count,
                                      .moment = 1,
                                      .known = kpar_zeroed(count * sizeof *proof.search.known),
                                      .intervals = proof.intervals};
  enum kpar_proven proven = KPAR_NONE_PROVEN;
  if (bound_lattices(&proof))
    proven = kpar_prove_rows(&proof, launch->test,
                             kpar_search_lattices(&proof.search, &(struct kpar_collision){0}) ==
                                 KPAR_APART);
  KPAR_EACH (window, proof.windows) free(window->copy);
  free(proof.windows.items);
  free(proof.loaded.items);
  free(proof.search.known);
  free(proof.is_evaluated);
  free(proof.intervals);
  return proven;
}
