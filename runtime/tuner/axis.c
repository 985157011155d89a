/* The candidates of an output, numbered from 0. */
#include "tuner/axis.h"

#include "support/dictionary.h"
#include "support/quote.h"
#include "tools/variables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A range of doubles without a step has this many. */
enum { CONTINUOUS_STEPS = 1024 };

/* Of a step: how far rounding may leave the last candidate from the upper end. */
static const double tolerance = 1e-9;

/* Both return the number of whole steps in the range; `exact` if the last meets its upper end. */

static uint64_t integer_steps(const kpar_value_range *range, kpar_datum *step, bool *exact) {
  step->int64 = range->step.int64 ? range->step.int64 : 1;
  uint64_t width = (uint64_t)range->upper.int64 - (uint64_t)range->lower.int64;
  *exact = width % (uint64_t)step->int64 == 0;
  return width / (uint64_t)step->int64;
}

static uint64_t real_steps(const kpar_value_range *range, kpar_datum *step, bool *exact) {
  double width = range->upper.real - range->lower.real;
  step->real =
      range->step.real > 0 ? fmax(range->step.real, 0x1p-40 * width) : width / CONTINUOUS_STEPS;
  double steps = step->real > 0 ? width / step->real : 0;
  double whole = floor(steps + tolerance);
  *exact = steps - whole < tolerance;
  return (uint64_t)whole;
}

struct kpar_axis kpar_axis_of(const kpar_variable_info *info) {
  struct kpar_axis axis = {.info = info, .fixed = true};
  if (info->quantity == KPAR_SET && info->candidates.set.size) {
    axis.fixed = false;
    axis.last = info->candidates.set.size - 1;
  } else if (info->quantity == KPAR_RANGE) {
    const kpar_value_range *range = &info->candidates.range;
    bool exact = false;
    uint64_t steps =
        (info->type == KPAR_INT64 ? integer_steps : real_steps)(range, &axis.step, &exact);
    axis.skip = range->open_lower;
    uint64_t left_out = axis.skip + (range->open_upper && exact);
    axis.fixed = steps < left_out;
    axis.last = axis.fixed ? 0 : steps - left_out;
  }
  return axis;
}

void kpar_axis_value(const struct kpar_axis *axis, uint64_t number, kpar_datum *value) {
  if (axis->fixed) return;
  const kpar_value_set *set = &axis->info->candidates.set;
  const kpar_value_range *range = &axis->info->candidates.range;
  bool of_set = axis->info->quantity == KPAR_SET;
  uint64_t steps = number + axis->skip;
  switch (axis->info->type) {
  case KPAR_STRING:
    memcpy(value->string, set->values.string[number], sizeof value->string);
    value->string[sizeof value->string - 1] = '\0';
    break;
  case KPAR_INT64:
    value->int64 =
        of_set ? set->values.int64[number]
               : (int64_t)((uint64_t)range->lower.int64 + steps * (uint64_t)axis->step.int64);
    break;
  case KPAR_DOUBLE:
    value->real =
        of_set ? set->values.real[number]
               : fmin(range->lower.real + (double)steps * axis->step.real, range->upper.real);
    break;
  }
}

static uint64_t nearest_of_range(const struct kpar_axis *axis, const kpar_datum *value) {
  const kpar_datum *lower = &axis->info->candidates.range.lower;
  uint64_t steps = 0;
  if (axis->info->type == KPAR_INT64 && value->int64 > lower->int64)
    steps = ((uint64_t)value->int64 - (uint64_t)lower->int64) / (uint64_t)axis->step.int64;
  if (axis->info->type == KPAR_DOUBLE && value->real > lower->real)
    steps = (uint64_t)fmin(round((value->real - lower->real) / axis->step.real), 0x1p62);
  uint64_t number = steps > axis->skip ? steps - axis->skip : 0;
  return number < axis->last ? number : axis->last;
}

uint64_t kpar_axis_nearest(const struct kpar_axis *axis, const kpar_datum *value) {
  if (axis->last == 0) return 0;
  if (axis->info->quantity == KPAR_RANGE) return nearest_of_range(axis, value);
  for (uint64_t number = 0; number <= axis->last; number++) {
    kpar_datum candidate = {0};
    kpar_axis_value(axis, number, &candidate);
    if (kpar_datum_equal(axis->info->type, &candidate, value)) return number;
  }
  return 0;
}

/* 0.1 stays 0.1, yet every double comes back exactly. */
static void write_real(struct kpar_text *text, double value) {
  size_t start = text->length;
  kpar_text_print(text, "%.15g", value);
  if (kpar_text_to_double(text->bytes + start, NULL) == value) return;
  text->length = start;
  kpar_text_print(text, "%.17g", value);
}

void kpar_datum_write(struct kpar_text *text, kpar_value_type type, const kpar_datum *value) {
  switch (type) {
  case KPAR_STRING: kpar_text_quote(text, value->string, KPAR_FOR_FILE); break;
  case KPAR_INT64: kpar_text_print(text, "%" PRId64, value->int64); break;
  case KPAR_DOUBLE: write_real(text, value->real); break;
  }
}

void kpar_axis_write(struct kpar_text *text, const struct kpar_axis *axis, uint64_t number) {
  kpar_datum value = {0};
  kpar_axis_value(axis, number, &value);
  if (axis->fixed)
    kpar_text_put(text, "default");
  else
    kpar_datum_write(text, axis->info->type, &value);
}

bool kpar_axis_read(const struct kpar_axis *axis, const char *word, size_t length,
                    uint64_t *number) {
  uint64_t first = 0;
  uint64_t last = axis->last;
  if (axis->info->quantity == KPAR_RANGE) {
    kpar_datum value = {.int64 = strtoll(word, NULL, 10)};
    if (axis->info->type == KPAR_DOUBLE) value.real = kpar_text_to_double(word, NULL);
    first = last = kpar_axis_nearest(axis, &value);
  }
  struct kpar_text text = {0};
  bool found = false;
  for (uint64_t i = 0; i <= last - first && !found; i++) {
    *number = first + i;
    text.length = 0;
    kpar_axis_write(&text, axis, *number);
    found = text.length == length && memcmp(text.bytes, word, length) == 0;
  }
  kpar_text_free(&text);
  return found;
}

/* Of a set, the hash of all its words; of a range, of its first, second and last. */
uint32_t kpar_axis_fingerprint(const struct kpar_axis *axis) {
  struct kpar_text text = {0};
  for (uint64_t number = 0;; number++) {
    if (axis->info->quantity == KPAR_RANGE && number == 2) number = axis->last;
    kpar_axis_write(&text, axis, number);
    if (number == axis->last) break;
    kpar_text_put(&text, " ");
  }
  uint64_t hash = kpar_hash(text.bytes, text.length);
  kpar_text_free(&text);
  return (uint32_t)hash;
}
