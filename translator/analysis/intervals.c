/* The least and the greatest result of an operation on integers. */
#include "terms.h"

static const struct interval anything = {-((wide)1 << 100), (wide)1 << 100};

static wide least(wide a, wide b) { return a < b ? a : b; }
static wide greatest(wide a, wide b) { return a > b ? a : b; }

struct interval hull(struct interval a, struct interval b) {
  return (struct interval){least(a.low, b.low), greatest(a.high, b.high)};
}

static struct interval spanning(wide a, wide b, wide c, wide d) {
  return (struct interval){least(least(a, b), least(c, d)),
                           greatest(greatest(a, b), greatest(c, d))};
}

struct interval interval_of_type(const struct type *type) {
  wide values = (wide)1 << (is_integer(type) && type->bits < 65 ? type->bits : 65);
  if (is_integer(type) && !type->is_signed) return (struct interval){0, values - 1};
  return (struct interval){-values / 2, values / 2 - 1};
}

static struct interval truth(bool surely, bool surely_not) {
  return (struct interval){surely, !surely_not};
}

static struct interval compare(enum operation op, struct interval a, struct interval b) {
  bool equal = is_point(a) && is_point(b) && a.low == b.low;
  bool apart = a.high < b.low || b.high < a.low;
  switch (op) {
  case OP_LESS: return truth(a.high < b.low, a.low >= b.high);
  case OP_AT_MOST: return truth(a.high <= b.low, a.low > b.high);
  case OP_GREATER: return compare(OP_LESS, b, a);
  case OP_AT_LEAST: return compare(OP_AT_MOST, b, a);
  case OP_EQUAL: return truth(equal, apart);
  default: return truth(apart, equal);
  }
}

static struct interval combine_bits(enum operation op, struct interval a, struct interval b) {
  bool natural = a.low >= 0 && b.low >= 0;
  wide ones = 0;
  while (ones < greatest(a.high, b.high)) ones = 2 * ones + 1;
  if (op == OP_AND && is_point(a) && is_point(b))
    return (struct interval){a.low & b.low, a.low & b.low};
  if (op == OP_AND && (a.low >= 0 || b.low >= 0))
    return (struct interval){0, natural ? least(a.high, b.high) : a.low < 0 ? b.high : a.high};
  if (op == OP_SHIFT_RIGHT && natural && b.low <= 64) return (struct interval){0, a.high >> b.low};
  return (op == OP_OR || op == OP_XOR) && natural ? (struct interval){0, ones} : anything;
}

struct interval combine_intervals(enum operation op, struct interval a, struct interval b) {
  const struct interval factors = {-((wide)1 << 63), (wide)1 << 63};
  struct interval result;
  wide largest = greatest(b.high, -b.low) - 1;
  if (is_comparison(op)) return compare(op, a, b);
  switch (op) {
  case OP_ADD: result = (struct interval){a.low + b.low, a.high + b.high}; break;
  case OP_SUBTRACT: result = (struct interval){a.low - b.high, a.high - b.low}; break;
  case OP_MULTIPLY:
    if (!holds(factors, a) || !holds(factors, b)) return anything;
    result = spanning(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
    break;
  case OP_DIVIDE:
    if (b.low < 1) return anything;
    return spanning(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high);
  case OP_REMAINDER:
    return largest < 0 ? anything : (struct interval){a.low < 0 ? -largest : 0, largest};
  default: return combine_bits(op, a, b);
  }
  return holds(anything, result) ? result : anything;
}
