/* A target is one fixed place, and each iteration has its own partial result of it, as it has its
 * own private variables. Any other name still leads to the original, which is refused where the
 * analysis can see it. */
#include "rules.h"

/* The original's memory. */
struct extent {
  const struct node *named;
  struct value address;
  struct interval bytes;
  bool is_variable; /* all of one, which no subscript can leave */
};

static struct extent extent_of(const struct nest *nest, const struct node *named,
                               const struct node *first, const struct node *count) {
  struct analysis *analysis = nest->analysis;
  size_t size = named->type->size;
  struct extent extent = {named,
                          value_before(analysis, named),
                          {larger(size, 1), size ? size : 1L << 62},
                          !count && named->kind == NODE_VARIABLE};
  if (!count) return extent;
  struct interval element = {named->type->element->size, named->type->element->size};
  struct value start = value_before(analysis, first);
  if (is_pointer(named->type)) extent.address = value_before(analysis, named->parent);
  extent.address.term =
      sum_term(&analysis->terms, extent.address.term, start.term, (long)element.low);
  extent.address.bounds = combine_intervals(OP_ADD, extent.address.bounds,
                                            combine_intervals(OP_MULTIPLY, start.bounds, element));
  extent.bytes = combine_intervals(OP_MULTIPLY, value_before(analysis, count).bounds, element);
  return extent;
}

static enum overlap overlap_in(const struct access *access, struct extent extent) {
  enum overlap overlap =
      is_seen_memory(access) ? overlap_with(access, extent.address, extent.bytes) : OVERLAP_NONE;
  return overlap == OVERLAP_POSSIBLE && extent.is_variable ? OVERLAP_SURE : overlap;
}

static const char *text_of(const struct unit *unit, const struct access *access) {
  return code_of(unit, access->lvalue ? access->lvalue : access->node);
}

static void report_other_name(const struct nest *nest, const struct access *access,
                              struct extent extent, const char *what) {
  struct unit *unit = nest->unit;
  const char *remedy = "under another name; name it as the directive does";
  enum overlap overlap = overlap_in(access, extent);
  if (overlap == OVERLAP_SURE)
    add_note(error_at(unit, offset_of(access->site), "'%s' is part of %s %s", text_of(unit, access),
                      what, remedy),
             offset_of(extent.named), "it is named here");
  else if (overlap == OVERLAP_POSSIBLE && is_write(access) && is_point(extent.address.bounds))
    warning_at(unit, offset_of(access->site),
               "the loop stops with an error if '%s' is part of %s %s", text_of(unit, access), what,
               remedy);
}

/* How many elements an access chooses from, at any level of its way. */
static wide choices_of(const struct nest *nest, const struct node *lvalue, const struct node *named,
                       bool is_section) {
  wide most = 0;
  if (is_section) lvalue = step_back(lvalue);
  for (; lvalue && named; lvalue = step_back(lvalue), named = step_back(named)) {
    if (lvalue->kind != NODE_ELEMENT || named->kind != NODE_ELEMENT ||
        same_expression(child(lvalue, 1), child(named, 1)))
      continue;
    struct interval values = interval_at(nest->analysis, child(lvalue, 1));
    if (!is_point(value_before(nest->analysis, child(named, 1)).bounds)) return 0;
    if (values.high - values.low >= most) most = values.high - values.low + 1;
  }
  return most;
}

/* `e[k]` is not the target `e[0]`, even where k is 0. */
static void report_subscript(const struct nest *nest, const struct target *target,
                             const struct access *access) {
  const wide few = 1 << 16;
  struct unit *unit = nest->unit;
  const struct node *lvalue = access->lvalue;
  for (unsigned i = target->count ? 1 : 0; i < target->dimensions && step_back(lvalue); i++)
    lvalue = step_back(lvalue);
  wide choices = choices_of(nest, lvalue, target->lvalue, target->count);
  const char *rest = format("be part of the target '%s'; name the whole array as the target, or a "
                            "section of it",
                            target->text);
  if (!choices) return;
  if ((access->kind & ACCESS_READ) && choices <= few && !is_singled_out(access))
    error_at(unit, offset_of(access->lvalue), "'%s' may %s", text_of(unit, access), rest);
  else
    warning_at(unit, offset_of(access->lvalue), "the loop stops with an error should '%s' %s",
               text_of(unit, access), rest);
}

static void check_access(const struct nest *nest, const struct target *target, struct extent extent,
                         const struct access *access) {
  struct unit *unit = nest->unit;
  enum overlap overlap = overlap_in(access, extent);
  if (overlap < OVERLAP_POSSIBLE || (access->lvalue && is_bit_field(access->lvalue))) return;
  bool same_root = access->lvalue && root_of(access->lvalue) == root_of(target->lvalue);
  if (is_in_call(access) && overlap == OVERLAP_SURE) {
    const struct function *function = function_at(unit, offset_of(access->node));
    note_calls(error_at(unit, offset_of(access->node),
                        "'%s' names the target '%s', and would miss the partial result; pass its "
                        "address instead, or return the value to add",
                        function->name, target->text),
               unit, &nest->callees, function);
  } else if (!same_root || is_in_call(access)) {
    report_other_name(nest, access, extent, format("the target '%s'", target->text));
  } else if (overlap == OVERLAP_SURE && is_record(access->type)) {
    error_at(unit, offset_of(access->lvalue),
             "'%s' holds the target '%s'; name only the members that the body needs",
             text_of(unit, access), target->text);
  } else if (is_write(access)) {
    report_subscript(nest, target, access);
  }
}

/* The way to the target must stay put. */
static void check_fixed(const struct nest *nest, const struct target *target) {
  struct unit *unit = nest->unit;
  EACH_NODE (node, target->lvalue) {
    if (node->kind != NODE_LOAD) continue;
    const struct node *part = child(node, 0);
    if (is_index(nest, root_of(part)))
      error_at(unit, offset_of(part),
               "the target '%s' depends on the index; name the whole array, or a section",
               target->text);
    EACH (access, nest->analysis->accesses) {
      const struct node *lvalue = (*access)->lvalue;
      if (is_write(*access) && lvalue && same_expression(lvalue, part) &&
          !is_inner_private(nest, lvalue))
        error_at(unit, offset_of(lvalue),
                 "the body changes '%s', so the target '%s' is not one fixed place",
                 code_of(unit, lvalue), target->text);
    }
  }
}

static bool leads_on_from(const struct node *part, const struct node *whole) {
  while (part && !same_expression(part, whole)) part = step_back(part);
  return part != NULL;
}

static void check_named_once(const struct nest *nest, const struct target *target,
                             struct extent extent) {
  struct unit *unit = nest->unit;
  const struct variable *variable = named_variable(target->lvalue);
  size_t at = offset_of(target->lvalue);
  if (variable && (is_index(nest, variable) || find_private(nest, variable)))
    error_at(unit, at, "'%s' is also %s, so it cannot be a target", variable->name,
             is_index(nest, variable) ? "the index" : "private");
  struct access whole = {
      .kind = ACCESS_READ, .address = extent.address, .bytes = (size_t)extent.bytes.high};
  for (const struct target *earlier = nest->targets.items; earlier < target; earlier++) {
    if (leads_on_from(earlier->lvalue, target->lvalue) ||
        leads_on_from(target->lvalue, earlier->lvalue))
      error_at(unit, at, "'%s' overlaps the target '%s'; name it once", target->text,
               earlier->text);
    /* A kernel's own targets are compared when it starts. */
    else if (nest->outer && overlap_in(&whole, extent_of(nest, earlier->lvalue, earlier->first,
                                                         earlier->count)) >= OVERLAP_POSSIBLE)
      error_at(unit, at,
               "'%s' may be the same element as '%s'; reduce into two variables, and add those "
               "afterwards",
               target->text, earlier->text);
  }
}

void check_one_place(const struct nest *nest, const struct target *target) {
  struct extent extent = extent_of(nest, target->lvalue, target->first, target->count);
  check_fixed(nest, target);
  check_named_once(nest, target, extent);
  EACH (access, nest->analysis->accesses) check_access(nest, target, extent, *access);
}

void check_private_names(const struct nest *nest) {
  EACH (own, nest->privates) {
    if (!own->named) continue;
    struct extent extent = extent_of(nest, own->named, own->first, own->count);
    /* A function that names a private global has an error of its own. */
    EACH (access, nest->analysis->accesses)
      if (!(*access)->lvalue || root_of((*access)->lvalue) != own->variable)
        report_other_name(nest, *access, extent, format("the private '%s'", own->variable->name));
  }
}
