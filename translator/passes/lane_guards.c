/* A loop with `ivdep` or `simd`, or inside a team, runs in vector lanes on the host only if its
 * iterations cannot collide. What is not proven is tested just before the loop: each store must
 * stay clear of each other access, or use the very same elements. Otherwise the loop runs in order.
 */
#include "host_terms.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_HAZARDS = 64 };

struct guard {
  const struct nest *nest;
  struct map extent_texts;
  bool surely_updates; /* the target at hand */
  bool may_load;       /* through a pointer, since the loop surely does */
};

/* Terms as host expressions of type long; null where there is none. */

static const char *term_text(struct guard *guard, const struct term *term);

static bool is_in_sight(const struct nest *nest, const struct variable *variable) {
  if (variable->is_hidden || variable->offset > nest->range.begin || needs_pool(variable->type) ||
      (variable->function && variable->function != nest->function))
    return false;
  EACH (parameter, nest->function->parameters)
    if (*parameter != variable && strcmp((*parameter)->name, variable->name) == 0) return false;
  EACH_IN_TEXT (node, nest->function->body)
    if (node->kind == NODE_DECLARE && node->variable->offset > variable->offset &&
        offset_of(node) < nest->range.begin && strcmp(node->variable->name, variable->name) == 0)
      return false;
  return true;
}

static const char *variable_name(struct guard *guard, const struct variable *variable) {
  const struct nest *nest = guard->nest;
  if (variable->is_extent) return map_get(&guard->extent_texts, variable);
  EACH (mention, variable->mentions)
    if (in_range(nest->range, offset_of(*mention)) && !(*mention)->first_word)
      return replaced_text(nest->unit, *mention);
  return is_in_sight(nest, variable) ? variable->name : NULL;
}

static const char *applied(const char *pattern, const char *a, const char *b) {
  return a && b ? format(pattern, a, b) : NULL;
}

static const char *load_text(struct guard *guard, const struct atom *load) {
  const struct variable *variable = variable_at(load->address);
  if (variable && same_type(variable->type, load->type))
    return applied("(long)(%s)%s", variable_name(guard, variable), "");
  if (!(variable && load->address.term->count == 1) && !guard->may_load) return NULL;
  return applied("(long)*(%s const *)%s", is_pointer(load->type) ? "void *" : host_name(load->type),
                 term_text(guard, load->address.term));
}

static const char *operation_in(struct guard *guard, const struct atom *atom) {
  bool divides = atom->op == OP_DIVIDE || atom->op == OP_REMAINDER;
  if (!atom->type || (divides && !guard->may_load && atom->operands[1]->count)) return NULL;
  const char *type = host_name(atom->type);
  if (!atom->op) return applied("(long)(%s)%s", type, term_text(guard, atom->operands[0]));
  return applied(format("(long)((%s)%%s %s (%s)%%s)", type,
                        atom->op == OP_REMAINDER ? "%%" : operation_text(atom->op), type),
                 term_text(guard, atom->operands[0]), term_text(guard, atom->operands[1]));
}

static const char *atom_text(struct guard *guard, const struct atom *atom) {
  const char *product = "1";
  if (!atom) return product;
  if (atom->variance) return NULL;
  switch (atom->kind) {
  case ATOM_ADDRESS:
    return applied("(long)%s(%s)", is_array(atom->variable->type) ? "" : "&",
                   variable_name(guard, atom->variable));
  case ATOM_LOAD: return load_text(guard, atom);
  case ATOM_OPERATION: return is_logical(atom->op) ? NULL : operation_in(guard, atom);
  case ATOM_PRODUCT:
    for (size_t i = 0; i < MOST_FACTORS && atom->factors[i]; i++)
      product = applied("%s * %s", product, atom_text(guard, atom->factors[i]));
    return product;
  default: return NULL;
  }
}

static const char *multiple_text(struct guard *guard, const struct atom *atom, long factor) {
  return applied("%s * %s", format("%luUL", (unsigned long)factor), atom_text(guard, atom));
}

static const char *term_text(struct guard *guard, const struct term *term) {
  const char *sum = format("%luUL", (unsigned long)term->constant);
  EACH_MULTIPLE (part, term)
    sum = applied("%s + %s", sum, multiple_text(guard, part->atom, part->factor));
  return applied("(long)(%s)%s", sum, "");
}

const char *host_term(const struct nest *nest, const struct term *term) {
  return term_text(&(struct guard){.nest = nest, .may_load = true}, term);
}

/* Extents. */

/* The greatest value of a counter, if its loop runs at all. */
static const char *last_count(struct guard *guard, const struct scope *scope) {
  struct analysis *analysis = guard->nest->analysis;
  if (scope->number < 0) return scope->trips > 0 ? format("%ld", scope->trips - 1) : NULL;
  const struct loop *loop = &guard->nest->loops.items[scope->number];
  long step = loop->step * (loop->pointer ? (long)loop->index->type->element->size : 1);
  if (!step || (loop->may_overrun && loop->relation == UNEQUAL && labs(loop->step) > 1))
    return NULL;
  const struct value first = value_before(analysis, loop->first),
                     bound = value_before(analysis, loop->bound);
  const struct term *distance = sum_term(&analysis->terms, bound.term, first.term, -1);
  bool reaches_bound = loop->relation == AT_MOST || loop->relation == AT_LEAST;
  return applied(first.wraps || bound.wraps ? "(((long)(int)%s%s" : "((%s%s",
                 term_text(guard, distance),
                 format(" - %d) / %ld)",
                        reaches_bound ? 0
                        : step > 0    ? 1
                                      : -1,
                        step));
}

struct stretch {
  const char *low, *high;
  const char *stride; /* from one lane to the next */
  bool has_inner_loop;
};

/* Its `low` is null if the access is not linear in the counters. */
static struct stretch stretch_of(struct guard *guard, const struct access *access) {
  struct terms *terms = &guard->nest->analysis->terms;
  const struct term *start = access->address.term;
  struct stretch stretch = {"", format(" + %zu", access->bytes), "0", false};
  EACH_MULTIPLE (part, access->address.term) {
    const struct atom *counter = counter_in(part->atom);
    if (!counter || counter->kind != ATOM_COUNTER) continue;
    const struct atom *others = other_factors(terms, part->atom, counter);
    const struct term *step =
        sum_term(terms, constant_term(terms, 0),
                 others ? atom_term(terms, others) : constant_term(terms, 1), part->factor);
    const char *stride =
        term_text(guard, others ? nearest_offset(guard->nest->analysis, access, step) : step);
    const char *reach = applied("(long)(1UL * %s * %s)", stride, last_count(guard, counter->loop));
    if (!reach) return (struct stretch){0};
    stretch.low = format("%s + (%s < 0 ? %s : 0)", stretch.low, stride, reach);
    stretch.high = format("%s + (%s < 0 ? 0 : %s)", stretch.high, stride, reach);
    stretch.has_inner_loop |= counter->loop->number < 0;
    if (counter->loop->number + 1 == (int)guard->nest->loops.count)
      stretch.stride = format("%s + %s", stretch.stride, stride);
    start = sum_term(terms, start, atom_term(terms, part->atom), -part->factor);
  }
  const char *first = access->bytes
                          ? term_text(guard, nearest_address(guard->nest->analysis, access, start))
                          : NULL;
  stretch.low = applied("0UL + %s%s", first, stretch.low);
  stretch.high = applied("0UL + %s%s", first, stretch.high);
  return stretch;
}

static const char *same_elements(struct guard *guard, const struct hazard *store,
                                 const struct access *other, struct stretch stretch) {
  struct analysis *analysis = guard->nest->analysis;
  const struct term *distance =
      sum_term(&analysis->terms, store->access->address.term, other->address.term, -1);
  if (variance_of(distance) || store->access->bytes != other->bytes ||
      (stretch.has_inner_loop && may_collide(analysis, store, store)))
    return "0";
  return format("(!%s && __builtin_labs(%s) >= %zu)", term_text(guard, distance), stretch.stride,
                other->bytes);
}

static const char *pair_guard(struct guard *guard, const struct hazard *store,
                              const struct access *other) {
  guard->may_load = !is_conditional(store->access);
  struct stretch stored = stretch_of(guard, store->access);
  guard->may_load = !is_conditional(other);
  struct stretch used = stretch_of(guard, other);
  guard->may_load = true;
  if (!stored.low || !used.low) return NULL;
  return format("(%s <= %s || %s <= %s || %s)", stored.high, used.low, used.high, stored.low,
                same_elements(guard, store, other, stored));
}

static hazard_list hazards_in_memory(const struct nest *nest) {
  hazard_list all = find_hazards(nest->analysis), distinct = {0};
  struct map seen = {0};
  EACH (hazard, all)
    if (!hazard->is_remote && is_in_memory(nest, hazard->access) &&
        set_add2(&seen, hazard->access->address.term,
                 (void *)mix(mix(0, hazard->kind), (size_t)hazard->value)))
      *APPEND(distinct) = *hazard;
  return distinct;
}

static const char *with(const char *condition, const char *more) {
  return condition ? applied(*condition ? "%s && %s" : "%s%s", condition, more) : NULL;
}

/* In lanes, the loop reads its bound once, and works on a copy of its target. So no access of that
 * kind may reach the lvalue under another name. */
static const char *spare(struct guard *guard, const char *condition, const struct node *lvalue,
                         unsigned kind) {
  struct analysis *analysis = guard->nest->analysis;
  const struct access fixed = {.lvalue = lvalue,
                               .address = value_before(analysis, lvalue),
                               .type = lvalue->type,
                               .bytes = lvalue->type->size};
  struct map seen = {0};
  EACH (each, analysis->accesses) {
    const struct access *access = *each;
    if (!condition || !(access->kind & kind) || !is_seen_memory(access) ||
        is_own(analysis, access) || !may_alias(analysis->unit, &fixed, access) ||
        overlap_of(&fixed, access) == OVERLAP_NONE || !set_add(&seen, access->address.term))
      continue;
    guard->may_load = !is_conditional(access);
    const struct stretch used = stretch_of(guard, access);
    guard->may_load = !pointers_to(lvalue) || kind == ACCESS_WRITE || guard->surely_updates;
    const char *start = term_text(guard, fixed.address.term);
    condition =
        with(condition, start && used.low ? format("(%s <= 0UL + %s || %s + %zuUL <= %s)",
                                                   used.high, start, start, fixed.bytes, used.low)
                                          : NULL);
  }
  return condition;
}

static const char *spare_header(struct guard *guard, const char *condition) {
  EACH_TARGET (target, guard->nest) {
    guard->surely_updates = false;
    EACH (access, guard->nest->analysis->accesses)
      guard->surely_updates |= partial_at(*access) == target && !is_conditional(*access);
    condition = spare(guard, condition, target->lvalue, KPAR_USED);
  }
  EACH (loop, guard->nest->loops)
    EACH_NODE (node, loop->bound)
      if (node->kind == NODE_LOAD)
        condition = spare(guard, condition, child(node, 0), ACCESS_WRITE);
  return condition;
}

/* An empty loop may leave its pointers unset. */
static const char *unless_empty(struct guard *guard, const char *condition) {
  const struct nest *nest = guard->nest;
  struct text runs = {0};
  if (!condition || !*condition) return condition;
  EACH (loop, nest->loops) {
    if (!loop->step || !is_pure(nest->unit, loop->first) || !is_pure(nest->unit, loop->bound))
      return NULL;
    text_add(&runs, "(%s) %s%s (%s) && ", replaced_text(nest->unit, loop->first),
             loop->step > 0 ? "<" : ">",
             loop->relation == AT_MOST || loop->relation == AT_LEAST ? "=" : "",
             replaced_text(nest->unit, loop->bound));
  }
  return format("%s%s", runs.data, condition);
}

const char *lane_guard(const struct nest *nest) {
  struct guard guard = {.nest = nest};
  hazard_list hazards = hazards_in_memory(nest);
  const char *condition = "";
  if (hazards.count > MOST_HAZARDS) return NULL;
  EACH_NODE (node, nest->body)
    if (node->kind == NODE_VARIABLE && !is_declared_in(nest, node->variable))
      name_extents(&guard.extent_texts, node->type, replaced_text(nest->unit, node));
  EACH (store, hazards)
    EACH (other, hazards) {
      bool is_done = other < store && other->kind & ACCESS_WRITE;
      if (!condition || is_done || !(store->kind & ACCESS_WRITE)) continue;
      if (!nest->loops.count) return NULL;
      if (may_collide(nest->analysis, store, other))
        condition = with(condition, pair_guard(&guard, store, other->access));
    }
  return unless_empty(&guard, spare_header(&guard, condition));
}
