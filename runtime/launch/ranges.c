/* Works out how far from its pointers a launch may touch memory.
 *
 * The translator gives a formula for the offset of each access. It is evaluated by interval
 * arithmetic, with each counter taking all its values. A formula refers only to earlier ones, so
 * one pass does. The result is kept for as long as the kernel is launched with the same values. */
#include "dependences/intervals.h"
#include "launch/steps.h"

#include <string.h>

static struct kpar_interval evaluate(const struct kpar_launch *launch, const long *values,
                                     const struct kpar_interval *known,
                                     const struct kpar_formula *formula) {
  const struct kpar_ranges *ranges = launch->kernel->ranges;
  const long number = formula->number, rank = launch->kernel->rank;
  switch (formula->operation) {
  case KPAR_OP_NUMBER: return (struct kpar_interval){number, number};
  case KPAR_OP_VALUE:
    return ranges->values[number].bytes ? (struct kpar_interval){values[number], values[number]}
                                        : KPAR_ANY_VALUE;
  case KPAR_OP_COUNTER:
    if (number < rank) return (struct kpar_interval){0, (long)launch->counts[number] - 1};
    return kpar_counter_values(&ranges->loops[number - rank],
                               known[ranges->loops[number - rank].span]);
  case KPAR_OP_GLOBAL: return KPAR_ANY_VALUE;
  default: return kpar_operate(formula, known[formula->a], known[formula->b]);
  }
}

__attribute__((noinline)) static void compute(const struct kpar_launch *launch, long *values) {
  const struct kpar_ranges *ranges = launch->kernel->ranges;
  long *bounds = values + ranges->value_count;
  struct kpar_interval known[ranges->formula_count];
  for (unsigned i = 0; i < ranges->formula_count; i++)
    known[i] = evaluate(launch, values, known, &ranges->formulas[i]);
  for (size_t i = 0; i < ranges->count; i++) {
    struct kpar_interval all = {KPAR_FAR, -KPAR_FAR};
    for (unsigned j = 0; j < ranges->access_count; j++) {
      const struct kpar_ranged_access *access = &ranges->accesses[j];
      struct kpar_interval offset = known[access->offset];
      if (access->range != i + 1) continue;
      if (offset.low < all.low) all.low = offset.low;
      if (offset.high + (long)access->bytes > all.high)
        all.high = offset.high + (long)access->bytes;
    }
    bounds[2 * i] = kpar_is_bounded(all) ? all.low : 0;
    bounds[2 * i + 1] = kpar_is_bounded(all) ? all.high : 0;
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
