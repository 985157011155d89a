/* Evaluates the formulas of a test, for one setting of the loops' counters. */
#include "dependences/search.h"

static long converted(const struct kpar_formula *formula, long value) {
  unsigned unused = 64 - 8U * formula->bytes;
  unsigned long shifted = (unsigned long)value << unused;
  return formula->is_signed ? (long)shifted >> unused : (long)(shifted >> unused);
}

static long divided(const struct kpar_formula *formula, long a, long b) {
  bool is_quotient = formula->operation == KPAR_OP_DIVIDE;
  if (formula->is_signed) return is_quotient ? a / b : a % b;
  return (long)(is_quotient ? (unsigned long)a / (unsigned long)b
                            : (unsigned long)a % (unsigned long)b);
}

static long operate(const struct kpar_formula *formula, long a, long b) {
  switch (formula->operation) {
  case KPAR_OP_ADD_MULTIPLE:
    return (long)((unsigned long)a + (unsigned long)b * (unsigned long)formula->number);
  case KPAR_OP_MULTIPLY: return (long)((unsigned long)a * (unsigned long)b);
  case KPAR_OP_DIVIDE:
  case KPAR_OP_REMAINDER: return divided(formula, a, b);
  case KPAR_OP_AND: return a & b;
  case KPAR_OP_OR: return a | b;
  case KPAR_OP_XOR: return a ^ b;
  case KPAR_OP_SHIFT_LEFT: return (long)((unsigned long)a << (b & 63));
  case KPAR_OP_SHIFT_RIGHT:
    return formula->is_signed ? a >> (b & 63) : (long)((unsigned long)a >> (b & 63));
  case KPAR_OP_EQUAL: return a == b;
  case KPAR_OP_LEAST: return a < b ? a : b;
  default: return a;
  }
}

bool kpar_apply(const struct kpar_formula *formula, long a, long b, long *value) {
  int operation = formula->operation;
  a = converted(formula, a), b = converted(formula, b);
  if ((operation == KPAR_OP_DIVIDE || operation == KPAR_OP_REMAINDER) && (b == 0 || b == -1))
    return false;
  *value = converted(formula, operate(formula, a, b));
  return true;
}

static bool compute(struct kpar_search *search, const struct kpar_formula *formula, long *value) {
  long a = 0, b = 0;
  return kpar_evaluate(search, formula->a, &a) && kpar_evaluate(search, formula->b, &b) &&
         kpar_apply(formula, a, b, value);
}

bool kpar_evaluate(struct kpar_search *search, unsigned number, long *value) {
  const struct kpar_formula *formula = &search->test->formulas[number];
  struct kpar_known *known = &search->known[number];
  switch (formula->operation) {
  case KPAR_OP_NUMBER: *value = formula->number; return number != 0;
  case KPAR_OP_VALUE: *value = search->values[formula->number]; return true;
  case KPAR_OP_COUNTER: *value = search->counters[formula->number]; return true;
  case KPAR_OP_GLOBAL: *value = kpar_global_value(formula); return true;
  case KPAR_OP_LOAD:
  case KPAR_OP_WIDTH: *value = search->intervals[number].low; return true;
  default:
    if (known->moment != search->moment && !compute(search, formula, &known->value)) return false;
    known->moment = search->moment;
    *value = known->value;
    return true;
  }
}

static long inner_trips(struct kpar_search *search, unsigned counter) {
  const struct kpar_tested_loop *loop = &search->test->loops[counter - search->rank];
  long span;
  return kpar_evaluate(search, loop->span, &span) && span > 0
             ? (long)((unsigned long)(span - 1) / loop->step) + 1
             : 0;
}

void kpar_count_trips(struct kpar_search *search) {
  for (unsigned i = 0; i < search->counter_count; i++)
    search->trips[i] = i < search->rank ? search->values[i] : inner_trips(search, i);
}
