/* Trip counts and joins, in the part of C that C++ shares. */
#include "shared.h"

static const char *const relations[] = {"<", "<=", ">", ">=", "!="};

static const char *step_of(const struct loop *loop) {
  return loop->step ? format("%ldL", loop->step) : format("kpar_l%u_step", loop->id);
}

const char *index_at(const struct loop *loop, const char *type, const char *k) {
  if (loop->pointer) return format("kpar_l%u_first + (long)(%s) * %s", loop->id, k, step_of(loop));
  /* Unsigned arithmetic, since the distance covered need not fit the index's type. */
  const char *scale = loop->step == 1 ? "" : format(" * (unsigned long)%s", step_of(loop));
  return format("(%s)((unsigned long)kpar_l%u_first + (%s)%s)", type, loop->id, k, scale);
}

static const char *distance(const struct loop *loop, const char *from, const char *to) {
  if (loop->pointer) return format("(unsigned long)(%s - %s)", to, from);
  return format("((unsigned long)%s - (unsigned long)%s)", to, from);
}

static const char *count_until_equal(const struct loop *loop, const char *first) {
  const char *step = step_of(loop);
  const char *mask = loop->bits < 64 ? format(" & %#lxUL", (1UL << loop->bits) - 1) : "";
  const char *up =
      format("(%s%s) / (unsigned long)%s", distance(loop, first, "kpar_bound"), mask, step);
  const char *down =
      format("(%s%s) / -(unsigned long)%s", distance(loop, "kpar_bound", first), mask, step);
  if (loop->step) return loop->step > 0 ? up : down;
  return format("%s > 0 ? %s : %s < 0 ? %s : 0", step, up, step, down);
}

/* Given that the first iteration runs. A step away from the bound counts one, and fails the check.
 */
static const char *count(const struct loop *loop, const char *first) {
  if (loop->relation == UNEQUAL) return count_until_equal(loop, first);
  bool up = loop->relation == BELOW || loop->relation == AT_MOST;
  const char *size = format("%s(unsigned long)%s", up && loop->step >= 0 ? "" : "-", step_of(loop));
  /* for (size_t i = n - 1; i < n; i--) ends by wrapping below zero. */
  if (up && loop->step < 0) return format("(unsigned long)%s / %s + 1", first, size);
  const char *span = up ? distance(loop, first, "kpar_bound") : distance(loop, "kpar_bound", first);
  bool strict = loop->relation == BELOW || loop->relation == ABOVE;
  const char *trips = format("(%s%s) / %s + 1", span, strict ? " - 1" : "", size);
  return loop->step ? trips : format("%s %s 0 ? %s : 1", step_of(loop), up ? ">" : "<", trips);
}

const char *trip_count(const struct loop *loop, const struct loop_text *text,
                       const struct loop *outer, const char *failure) {
  struct text out = {0};
  const char *l = format("kpar_l%u", loop->id), *relation = relations[loop->relation];
  const char *compared = loop->pointer ? text->type : text->compared_as;
  const char *first = format("(%s)%s_first", compared, l);
  text_add(&out, "%s %s_first = 0; %s %s_last = 0; unsigned long %s_count = 0;", text->type, l,
           text->type, l, l);
  if (!loop->step) text_add(&out, " long %s_step = 0;", l);
  text_add(&out, "\nconst int %s_reached = %s;\n", l,
           outer ? format("kpar_l%u_count != 0", outer->id) : "1");
  text_add(&out, "if (%s_reached) {\n  %s_first = (%s);\n", l, l, text->first);
  text_add(&out, "  %s kpar_bound = (%s)(%s);\n", compared, compared, text->bound);
  text_add(&out, "  if (%s %s kpar_bound) {\n", first, relation);
  if (!loop->step)
    text_add(&out, "    %s_step = %s(long)(%s);\n", l, loop->subtracts ? "-" : "", text->step_size);
  text_add(&out, "    %s_count = %s;\n  }\n", l, count(loop, first));
  text_add(&out, "  %s_last = %s;\n", l, index_at(loop, text->type, format("%s_count", l)));
  if (loop->may_overrun) {
    const char *message =
        format("the index '%s' never meets its bound, or wraps round first; check "
               "the step, or give the index a wider type",
               loop->index->name);
    text_add(&out, "  if ((%s)%s_last %s kpar_bound) %s;\n", compared, l, relation,
             format(failure, quoted(message)));
  }
  text_add(&out, "}");
  return out.data;
}

const char *total_trips(const struct nest *nest) {
  struct text product = {0};
  EACH (loop, nest->loops) {
    text_add(&product, "%skpar_l%u_count", product.length ? " * " : "", loop->id);
  }
  return product.length ? product.data : "1";
}

static bool seeks_least(const struct target *target) {
  return target->op == REDUCE_MIN || target->op == REDUCE_MINLOC;
}

const char *identity(const struct target *target, const char *type, const char *before,
                     const char *custom) {
  /* Any value replaces a NaN. */
  if (restarts_at_nan(target)) return format("(%s)__builtin_nan(\"\")", type);
  /* A partial result that no iteration has touched must not win a tie between zeros. */
  if (target->order_matters && target->ties_take_new)
    return format("(%s == 0 ? (%s)%s1e-30 : %s)", before, type, seeks_least(target) ? "" : "-",
                  before);
  if (is_idempotent(target->op)) return before;
  if (target->op == REDUCE_CUSTOM) return custom;
  /* -0.0 + x is x for every x, which 0.0 + -0.0 is not. */
  return format("%s(%s){%d}", is_floating_sum(target) ? "-" : "", type,
                target->op == REDUCE_MULTIPLY);
}

const char *replaces(const struct target *target, const char *into, const char *from) {
  const char *better = seeks_least(target) ? "<" : ">";
  if (target->floating && target->nan_rule == NAN_LOSES)
    return format("%s %s %s || %s != %s", from, better, into, into, into);
  if (restarts_at_nan(target))
    return format("%s == %s && !(%s %s%s %s)", from, from, into, better,
                  target->ties_take_new ? "" : "=", from);
  const char *cast = target->compares_unsigned ? "(unsigned long)" : "";
  return format("%s%s %s%s %s%s", cast, from, better,
                target->order_matters && target->ties_take_new ? "=" : "", cast, into);
}

const char *joined(const struct target *target, const char *into, const char *from,
                   const char *function) {
  const char *op = operator_name(target->op);
  if (restarts_at_nan(target))
    return format("%s = %s_nan || (%s) ? %s : %s", into, from, replaces(target, into, from), from,
                  into);
  switch (target->op) {
  case REDUCE_CUSTOM: return format("%s(&%s, &%s)", function, into, from);
  case REDUCE_MIN:
  case REDUCE_MAX:
    return format("%s = %s ? %s : %s", into, replaces(target, into, from), from, into);
  case REDUCE_ALL:
  case REDUCE_ANY: /* a value that no iteration touched is not reduced to 0 or 1 */
    return format("%s = %s == %s ? %s : %s %s %s", into, into, from, into, into, op, from);
  default: return format("%s = %s %s %s", into, into, op, from);
  }
}

const char *distinct_symbol(const struct kernel *kernel) {
  EACH (argument, kernel->arguments) {
    if (argument->restricted && kernel->symbol) return format("%s_distinct", kernel->symbol);
  }
  return NULL;
}

const char *watched_symbol(const struct kernel *kernel) {
  bool is_watched = kernel->test && kernel->test->flags & KPAR_WATCHES_ON_DEVICE;
  return is_watched ? format("%s_watched", kernel->symbol) : NULL;
}

const char *undo_symbol(const struct unit *unit) { return format("kpar_undo%s", unit->suffix); }
