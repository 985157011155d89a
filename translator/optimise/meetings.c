/* Pairs of accesses that strides alone do not keep apart: those that mirror each other, as
 * `c[i][j]` and `c[j][i]` do, and those in a loop that picks one colour of a chessboard. */
#include "draft.h"

#include <kpar/grid.h>
#include <stdlib.h>

/* An address, as `start + slope * trip`. */
struct line_of_trips {
  const struct term *start, *slope;
};

static bool is_zero(const struct term *term) { return !term->count && !term->constant; }

static const struct term *times(struct draft *draft, const struct term *term, long factor) {
  struct terms *terms = &draft->analysis->terms;
  return sum_term(terms, constant_term(terms, 0), term, factor);
}

/* Null if a part is no multiple of it. Parts that have the factor `skipped` are left out. */
static const struct term *quotient(struct draft *draft, const struct term *term, long divisor,
                                   const struct atom *skipped) {
  struct terms *terms = &draft->analysis->terms;
  if (!divisor || term->constant % divisor) return NULL;
  const struct term *result = constant_term(terms, term->constant / divisor);
  EACH_MULTIPLE (part, term) {
    if (skipped && has_factor(part->atom, skipped)) continue;
    if (part->factor % divisor) return NULL;
    result = sum_term(terms, result, atom_term(terms, part->atom), part->factor / divisor);
  }
  return result;
}

/* Its slope is null if it is no line. */
static struct line_of_trips line_of(struct draft *draft, struct pair pair,
                                    const struct term *address) {
  const struct term *start = unwrapped(draft, address);
  const struct term *slope = take_slope(draft, &start, pair.loops[0]->counter, pair.free);
  return (struct line_of_trips){start, slope};
}

static long widest(struct pair pair) {
  return (long)larger(pair.uses[0]->access->bytes, pair.uses[1]->access->bytes);
}

static bool steps_past(const struct term *slope, long bytes) {
  return slope && !slope->count && labs(slope->constant) >= bytes;
}

/* The two are equal in one trip. If the flat line stays within one step of the steep one from
 * there, they meet nowhere else. */
static bool cross_once(struct draft *draft, struct pair pair, struct line_of_trips flat,
                       struct line_of_trips steep) {
  struct terms *terms = &draft->analysis->terms;
  const struct scope *loop = pair.loops[0]->scope;
  if (!steps_past(flat.slope, widest(pair)) || !steep.slope || loop->step != 1) return false;
  const struct term *gap = sum_term(terms, flat.start, steep.start, -1);
  const struct term *closing = sum_term(terms, steep.slope, flat.slope, -1);
  const struct term *trip =
      quotient(draft, gap, closing->constant, closing->count ? closing->parts->atom : NULL);
  if (!trip || product_term(terms, trip, closing) != gap ||
      (!closing->count && labs(steep.slope->constant) < labs(flat.slope->constant)))
    return false;
  const char *before = bound_text(draft, trip, true), *row = value_text(draft, steep.slope);
  const char *from = bound_text(draft, sum_term(terms, loop->span, trip, -1), true);
  if (!before || !from || !row) return false;
  assume(draft, format("(%s > 0 && %s < %ldL && kpar_larger(%s + 1, %s) <= %s / %ld)", row, row,
                       KPAR_MOST_STRIDE, before, from, row, labs(flat.slope->constant)));
  return true;
}

/* One picks its row by its trip, and the other its column. Then each can meet the other in only one
 * trip. Whether those are the same. */
static bool cross_in_table(struct draft *draft, struct pair pair, size_t along) {
  struct terms *terms = &draft->analysis->terms;
  struct line_of_trips entries[2], offsets[2];
  for (size_t i = 0; i < 2; i++) {
    const struct term *address = pair.uses[i ^ along]->access->address.term;
    const struct atom *row = base_of(address);
    if (!is_row(draft, row)) return false;
    entries[i] = line_of(draft, pair, row->address.term);
    offsets[i] = line_of(draft, pair, sum_term(terms, address, atom_term(terms, row), -1));
  }
  if (!entries[0].slope || !is_zero(entries[0].slope) || !offsets[1].slope ||
      !is_zero(offsets[1].slope) || !steps_past(offsets[0].slope, widest(pair)) ||
      !steps_past(entries[1].slope, sizeof(void *)))
    return false;
  const struct term *rows = sum_term(terms, entries[0].start, entries[1].start, -1);
  const struct term *columns = sum_term(terms, offsets[1].start, offsets[0].start, -1);
  if (times(draft, rows, offsets[0].slope->constant) !=
      times(draft, columns, entries[1].slope->constant))
    return false;
  draft->schedule->flags |= KPAR_NEEDS_ROWS_APART;
  return true;
}

/* 2 for `(i + j) % 2` and for `(i + j) & 1`: trips in which it has the same value lie a multiple of
 * that apart. Only a power of two stays so where the sum wraps round. 0 for any other term. */
static long period_of(struct draft *draft, struct pair pair, const struct term *term) {
  const struct atom *atom = term->count == 1 ? term->parts->atom : NULL;
  if (!atom || atom->kind != ATOM_OPERATION || !atom->type ||
      (atom->op != OP_REMAINDER && atom->op != OP_AND) || atom->operands[1]->count)
    return 0;
  long period = atom->operands[1]->constant;
  if (period < 1 || period > KPAR_WARP) return 0;
  period += atom->op == OP_AND;
  const struct term *slope = line_of(draft, pair, atom->operands[0]).slope;
  bool fits = slope && !slope->count && slope->constant % 2 && !(period & (period - 1));
  return fits && !term->constant && term->parts->factor == 1 ? period : 0;
}

/* Of a branch that runs only where such a term has one value. A switch runs for all its values. */
static long period_in(struct draft *draft, struct pair pair, const struct scope *branch) {
  const struct term *tested = branch->kind == SCOPE_BRANCH ? branch->tested : NULL;
  if (!tested || is_switch(branch) || tested->count != 1 || tested->constant) return 0;
  const struct atom *test = tested->parts->atom;
  long own = period_of(draft, pair, tested);
  if (own) return !branch->holds || own == 2 ? own : 0;
  if (test->kind != ATOM_OPERATION || test->op != (branch->holds ? OP_EQUAL : OP_UNEQUAL)) return 0;
  for (size_t side = 0; side < 2; side++)
    if (!(depends_on(draft, test->operands[!side]) & pair.free))
      return period_of(draft, pair, test->operands[side]);
  return 0;
}

/* They are neighbours, and a branch round both skips the trips in between. */
static bool have_other_colours(struct draft *draft, struct pair pair, struct line_of_trips a,
                               struct line_of_trips b) {
  const struct term *gap = sum_term(&draft->analysis->terms, a.start, b.start, -1);
  if (!a.slope || a.slope != b.slope || a.slope->count || gap->count) return false;
  long reach = labs(gap->constant) + widest(pair);
  for (const struct scope *scope = pair.uses[0]->access->position->scope;
       scope && scope != pair.loops[0]->scope; scope = scope->outer)
    if (is_in_scope(pair.uses[1]->access, scope) &&
        period_in(draft, pair, scope) * labs(a.slope->constant) >= reach)
      return true;
  return false;
}

bool meet_only_in_one_trip(struct draft *draft, struct pair pair) {
  if (!pair.loops[0] || pair.loops[0] != pair.loops[1]) return false;
  pair.free |= ANY_LOOP;
  const struct term *first = pair.uses[0]->access->address.term;
  const struct term *second = pair.uses[1]->access->address.term;
  if (has_huge_part(unwrapped(draft, first)) || has_huge_part(unwrapped(draft, second)))
    return false;
  if (!base_of(first) || base_of(first) != base_of(second))
    return cross_in_table(draft, pair, 0) || cross_in_table(draft, pair, 1);
  struct line_of_trips a = line_of(draft, pair, first), b = line_of(draft, pair, second);
  return have_other_colours(draft, pair, a, b) || cross_once(draft, pair, a, b) ||
         cross_once(draft, pair, b, a);
}
