/* Works out how far from its pointers a launch may touch memory.
 *
 * The translator gives a formula for the offset of each access. It is evaluated by interval
 * arithmetic, with each counter taking all its values. A formula refers only to earlier ones, so
 * one pass does. The result is kept for as long as the kernel is launched with the same values. */
#include "launch/steps.h"

#include <string.h>

__extension__ typedef __int128 wide;

struct interval {
  wide low, high;
};

/* No object is this large, so a bound beyond it says nothing. */
static const wide FAR = (wide)1 << 50;
/* A formula is right only modulo 2^32 where the code wraps round, as `i + up` does with `unsigned
 * up = -width`. So a bound beyond this may stand for a small one. */
static const wide WRAPS = (wide)1 << 31;
static const struct interval unknown = {-((wide)1 << 62), (wide)1 << 62};

static struct interval hull_of(wide a, wide b, wide c, wide d) {
  struct interval first = {a < b ? a : b, a < b ? b : a}, second = {c < d ? c : d, c < d ? d : c};
  return (struct interval){first.low < second.low ? first.low : second.low,
                           first.high > second.high ? first.high : second.high};
}

static bool is_known(struct interval a) { return a.low > -FAR && a.high < FAR; }

static struct interval product(struct interval a, struct interval b) {
  return hull_of(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
}

/* What does not fit the formula's type wraps round, and may then be anything that does. */
static struct interval fitted(const struct kpar_formula *formula, struct interval a) {
  wide count = (wide)1 << 8 * formula->bytes, low = formula->is_signed ? -count / 2 : 0;
  if (is_known(a) && a.low >= low && a.high < low + count) return a;
  return formula->bytes < sizeof(int) ? (struct interval){low, low + count - 1} : unknown;
}

static struct interval operate(const struct kpar_formula *formula, struct interval a,
                               struct interval b) {
  int operation = formula->operation;
  if (operation == KPAR_OP_AND && (a.low >= 0 || b.low >= 0))
    return (struct interval){0, a.low < 0 || (b.low >= 0 && b.high < a.high) ? b.high : a.high};
  if (operation == KPAR_OP_REMAINDER && b.low > 0)
    return (struct interval){a.low >= 0 || !formula->is_signed ? 0 : 1 - b.high, b.high - 1};
  if (!is_known(a) || !is_known(b)) return unknown;
  switch (operation) {
  case KPAR_OP_CONVERT: return a;
  case KPAR_OP_ADD_MULTIPLE:
    b = product(b, (struct interval){formula->number, formula->number});
    return (struct interval){a.low + b.low, a.high + b.high};
  case KPAR_OP_MULTIPLY: return product(a, b);
  case KPAR_OP_DIVIDE:
    return b.low > 0 ? hull_of(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high)
                     : unknown;
  case KPAR_OP_SHIFT_RIGHT:
    return a.low >= 0 && b.low >= 0 && b.high < 64
               ? (struct interval){a.low >> b.high, a.high >> b.low}
               : unknown;
  default: return unknown;
  }
}

/* A loop that makes no trip is taken to make one. */
static struct interval counter_of(const struct kpar_launch *launch, const struct interval *known,
                                  unsigned counter) {
  unsigned rank = launch->kernel->rank;
  if (counter < rank) return (struct interval){0, (wide)launch->counts[counter] - 1};
  const struct kpar_tested_loop *loop = &launch->kernel->ranges->loops[counter - rank];
  struct interval span = known[loop->span];
  if (!is_known(span)) return unknown;
  return (struct interval){0, span.high > 0 ? (span.high - 1) / loop->step : 0};
}

static struct interval evaluate(const struct kpar_launch *launch, const long *values,
                                const struct interval *known, const struct kpar_formula *formula) {
  long number = formula->number;
  switch (formula->operation) {
  case KPAR_OP_NUMBER: return (struct interval){number, number};
  case KPAR_OP_VALUE:
    return launch->kernel->ranges->values[number].bytes
               ? (struct interval){values[number], values[number]}
               : unknown;
  case KPAR_OP_COUNTER: return counter_of(launch, known, (unsigned)number);
  case KPAR_OP_GLOBAL: return unknown;
  default:
    return fitted(formula, operate(formula, fitted(formula, known[formula->a]),
                                   fitted(formula, known[formula->b])));
  }
}

__attribute__((noinline)) static void compute(const struct kpar_launch *launch, long *values) {
  const struct kpar_ranges *ranges = launch->kernel->ranges;
  long *bounds = values + ranges->value_count;
  struct interval known[ranges->formula_count];
  for (unsigned i = 0; i < ranges->formula_count; i++)
    known[i] = evaluate(launch, values, known, &ranges->formulas[i]);
  for (size_t i = 0; i < ranges->count; i++) {
    struct interval all = {FAR, -FAR};
    for (unsigned j = 0; j < ranges->access_count; j++) {
      const struct kpar_ranged_access *access = &ranges->accesses[j];
      struct interval offset = known[access->offset];
      if (access->range != i + 1) continue;
      if (offset.low <= -WRAPS || offset.high >= WRAPS) offset = unknown;
      if (offset.low < all.low) all.low = offset.low;
      if (offset.high + access->bytes > all.high) all.high = offset.high + access->bytes;
    }
    bounds[2 * i] = is_known(all) ? (long)all.low : 0;
    bounds[2 * i + 1] = is_known(all) ? (long)all.high : 0;
  }
}

static long read_value(const struct kpar_launch_context *context, struct kpar_range_value value) {
  if (!value.bytes) return 0;
  unsigned long bits; /* every root's value is padded */
  memcpy(&bits, kpar_root_value(context, &context->roots.items[value.argument]), sizeof bits);
  unsigned unused = 64 - 8U * value.bytes;
  return value.is_signed ? (long)(bits << unused) >> unused : (long)(bits << unused >> unused);
}

/* The kernel's state holds the latest values, and then the bounds for them. */
void kpar_find_ranges(struct kpar_launch_context *context) {
  const struct kpar_launch *launch = context->launch;
  const struct kpar_ranges *ranges = launch->kernel->ranges;
  if (!ranges) return;
  long **values = &context->kernel->ranges;
  bool is_new = !*values;
  if (is_new)
    *values = kpar_zeroed((ranges->value_count + 2 * (size_t)ranges->count) * sizeof **values);
  for (unsigned i = 0; i < ranges->value_count; i++) {
    long value =
        i < launch->kernel->rank ? (long)launch->counts[i] : read_value(context, ranges->values[i]);
    is_new |= (*values)[i] != value;
    (*values)[i] = value;
  }
  if (is_new) compute(launch, *values);
  context->ranges = *values + ranges->value_count;
}
