/* See intervals.h. */
#include "dependences/intervals.h"

#include <stddef.h>

__extension__ typedef __int128 wide;

static struct kpar_interval hull_of(const wide *values, size_t count) {
  wide low = values[0], high = low;
  for (size_t i = 1; i < count; i++) {
    if (values[i] < low) low = values[i];
    if (values[i] > high) high = values[i];
  }
  if (low <= -KPAR_FAR || high >= KPAR_FAR) return KPAR_ANY_VALUE;
  return (struct kpar_interval){(long)low, (long)high};
}

#define HULL(...) hull_of((wide[]){__VA_ARGS__}, sizeof((wide[]){__VA_ARGS__}) / sizeof(wide))

static struct kpar_interval product(struct kpar_interval a, struct kpar_interval b) {
  return HULL((wide)a.low * b.low, (wide)a.low * b.high, (wide)a.high * b.low,
              (wide)a.high * b.high);
}

/* What does not fit the formula's type wraps round, and may then be anything that does. */
static struct kpar_interval fitted(const struct kpar_formula *formula, struct kpar_interval a) {
  wide count = (wide)1 << 8 * formula->bytes, low = formula->is_signed ? -count / 2 : 0;
  if (kpar_is_bounded(a) && a.low >= low && a.high < low + count) return a;
  return formula->bytes < sizeof(int) ? HULL(low, low + count - 1) : KPAR_ANY_VALUE;
}

static long clamp(long value, struct kpar_interval to) {
  return value < to.low ? to.low : value > to.high ? to.high : value;
}

static struct kpar_interval operate(const struct kpar_formula *formula, struct kpar_interval a,
                                    struct kpar_interval b) {
  int operation = formula->operation;
  if (operation == KPAR_OP_EQUAL) return HULL(0, 1);
  if (operation == KPAR_OP_AND && (a.low >= 0 || b.low >= 0))
    return HULL(0, a.low < 0 || (b.low >= 0 && b.high < a.high) ? b.high : a.high);
  if (operation == KPAR_OP_REMAINDER && b.low > 0)
    return HULL(a.low >= 0 || !formula->is_signed ? 0 : 1 - b.high, b.high - 1);
  if (operation == KPAR_OP_NOT_BELOW && kpar_is_bounded(a)) return HULL(clamp(b.low, a), a.high);
  if (operation == KPAR_OP_NOT_ABOVE && kpar_is_bounded(a)) return HULL(a.low, clamp(b.high, a));
  if (!kpar_is_bounded(a) || !kpar_is_bounded(b)) return KPAR_ANY_VALUE;
  switch (operation) {
  case KPAR_OP_CONVERT: return a;
  case KPAR_OP_ADD_MULTIPLE:
    b = product(b, (struct kpar_interval){formula->number, formula->number});
    return kpar_is_bounded(b) ? HULL(a.low + b.low, a.high + b.high) : b;
  case KPAR_OP_MULTIPLY: return product(a, b);
  case KPAR_OP_DIVIDE:
    return b.low > 0 ? HULL(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high)
                     : KPAR_ANY_VALUE;
  case KPAR_OP_SHIFT_LEFT:
    return a.low >= 0 && b.low >= 0 && b.high < 64
               ? HULL((wide)a.low << b.low, (wide)a.high << b.high)
               : KPAR_ANY_VALUE;
  case KPAR_OP_SHIFT_RIGHT:
    return a.low >= 0 && b.low >= 0 && b.high < 64 ? HULL(a.low >> b.high, a.high >> b.low)
                                                   : KPAR_ANY_VALUE;
  case KPAR_OP_OR:
  case KPAR_OP_XOR: return a.low >= 0 && b.low >= 0 ? HULL(0, a.high + b.high) : KPAR_ANY_VALUE;
  case KPAR_OP_LEAST: return HULL(a.low < b.low ? a.low : b.low, a.high < b.high ? a.high : b.high);
  case KPAR_OP_HULL: return HULL(a.low, a.high, b.low, b.high);
  case KPAR_OP_BETWEEN: return HULL(a.low, b.high);
  case KPAR_OP_WIDTH: return HULL(a.high - a.low);
  default: return KPAR_ANY_VALUE;
  }
}

struct kpar_interval kpar_operate(const struct kpar_formula *formula, struct kpar_interval a,
                                  struct kpar_interval b) {
  return fitted(formula, operate(formula, fitted(formula, a), fitted(formula, b)));
}

struct kpar_interval kpar_counter_values(const struct kpar_tested_loop *loop,
                                         struct kpar_interval span) {
  if (!kpar_is_bounded(span)) return KPAR_ANY_VALUE;
  return HULL(0, span.high > 0 ? (unsigned long)(span.high - 1) / loop->step : 0);
}
