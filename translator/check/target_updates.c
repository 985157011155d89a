/* The body holds only a partial result of a target, so it may only update it. */
#include "rules.h"

struct checker {
  struct nest *nest;
  struct target *target;
  const struct target *location;
  struct map explained; /* lvalues that are parts of updates */
  struct map refused;   /* statements */
};

static const char *update_forms(const struct target *target) {
  const char *name = target->is_array ? format("%s[k]", target->host.lvalue) : target->text;
  const char *op = operator_name(target->op);
  switch (target->op) {
  case REDUCE_CUSTOM: return format("%s(&%s, &value)", target->host.function, name);
  case REDUCE_MIN: return format("if (e < %s) %s = e", name, name);
  case REDUCE_MAX: return format("if (e > %s) %s = e", name, name);
  case REDUCE_MINLOC: return "if (e < value) { value = e; index = i; }";
  case REDUCE_MAXLOC: return "if (e > value) { value = e; index = i; }";
  case REDUCE_ALL:
  case REDUCE_ANY: return format("%s = %s %s e", name, name, op);
  default: return format("%s %s= e", name, op);
  }
}

/* `found = 1` is `found = found || 1`, and `fine = 0` is `fine = fine && 0`. */
static bool sets_flag(const struct target *target, const struct update *update) {
  if ((target->op != REDUCE_ANY && target->op != REDUCE_ALL) || !is_plain_store(update))
    return false;
  int wanted = target->op == REDUCE_ANY;
  const struct node *value = bare(update->operands.items[0]);
  return value->is_constant && value->type->kind == TYPE_REAL ? value->number.real == wanted
                                                              : has_value(value, wanted);
}

static bool has_right_operator(const struct checker *checker, const struct update *update) {
  const struct target *target = checker->target;
  if (update->later_guard && !is_pure(checker->nest->unit, update->later_guard)) return false;
  if (sets_flag(target, update)) return true;
  if (!checker->location) return has_op(update, target->op) && !update->companion;
  return has_op(update, target->op == REDUCE_MINLOC ? REDUCE_MIN : REDUCE_MAX) &&
         update->companion && has_node(checker->location->mentions, child(update->companion, 0));
}

static const char *operand_problem(const struct checker *checker, const struct update *update,
                                   const struct node *operand) {
  const struct target *target = checker->target;
  const struct type *type = bare(operand)->type, *element = target->element;
  bool arithmetic = target->op == REDUCE_ADD || target->op == REDUCE_MULTIPLY;
  if (arithmetic && is_integer(element) && is_floating(type))
    return format("the integer '%s' is rounded after each floating operand, which depends on their "
                  "order; make it floating, or cast the operand to an integer",
                  target->text);
  if (target->op == REDUCE_MULTIPLY && !target->complex && is_complex(type))
    return format("'%s' loses its imaginary part after each operand; make it complex",
                  target->text);
  if (target->op == REDUCE_XOR && is_bool(element) &&
      !holds((struct interval){0, 1}, interval_at(checker->nest->analysis, operand)))
    return format("the _Bool '%s' is made 0 or 1 after each operand, which depends on their order; "
                  "write '!!' before the operand",
                  target->text);
  if (checker->location && type->kind == TYPE_REAL &&
      (element->kind != TYPE_REAL || type->size > element->size))
    return format("'%s' rounds this value, so the winner would depend on the order; give it the "
                  "type '%s'",
                  target->text, type->spelling);
  bool skipped_at_times =
      target->op == REDUCE_ALL || target->op == REDUCE_ANY || update->compared.count;
  if (!arithmetic && skipped_at_times && !is_pure(checker->nest->unit, operand))
    return format("how often this operand runs depends on '%s', so it must have no side effects; "
                  "compute it into a variable first",
                  target->text);
  return NULL;
}

static void check_update(struct checker *checker, const struct update *update) {
  struct unit *unit = checker->nest->unit;
  struct target *target = checker->target;
  EACH (mention, update->mentions) set_add(&checker->explained, *mention);
  if (update->companion) set_add(&checker->explained, child(update->companion, 0));
  target->compares_unsigned |= update->compares_unsigned && target->element->is_signed;
  EACH (operand, update->operands) {
    const char *problem = operand_problem(checker, update, *operand);
    if (!problem) continue;
    error_at(unit, offset_of(*operand), "%s", problem);
    return;
  }
  if (checker->location && update->ties_take_new)
    error_at(unit, offset_of(update->node),
             "%s gives a tie to the earliest iteration; compare with < or >, not <= or >=",
             operator_name(target->op));
  if (update->mentions.count > 1 && !is_pure(unit, update->object))
    error_at(unit, offset_of(update->object),
             "this element is named twice, so its subscript must have no side effects");
  check_order(checker->nest, target, update);
}

/* The outermost update, with the right operator, that the lvalue is a part of. */
static const struct update *update_round(const struct checker *checker, const struct node *lvalue) {
  const struct update *found = NULL;
  size_t statements = 0;
  for (const struct node *node = lvalue->parent; node && statements < 4; node = node->parent) {
    const struct update *update = match_update(node);
    statements += !node->type;
    if (!update || !same_type(update->object->type, checker->target->element) ||
        !(has_node(update->mentions, lvalue) ||
          (update->companion && child(update->companion, 0) == lvalue)))
      continue;
    if (is_discarded(node) && has_right_operator(checker, update)) found = update;
  }
  return found;
}

/* One message for a statement is enough. */
static void refuse(struct checker *checker, const struct node *lvalue, const struct node *use) {
  const struct target *target = checker->target;
  const struct node *statement = use;
  while (statement->parent->type) statement = statement->parent;
  if (!set_add(&checker->refused, statement)) return;
  const struct update *update =
      statement->parent->kind == NODE_IF ? match_update(statement->parent) : NULL;
  const char *remedy =
      update && update->companion && has_op(update, target->op)
          ? format("; to keep its place too, use reduce(%sloc: %s, %s)", operator_name(target->op),
                   target->text, code_of(checker->nest->unit, child(update->companion, 0)))
      : is_store(use)          ? ""
      : is_scan(checker->nest) ? "; to use its value, put '#pragma kpar final' before the statement"
                               : "; for a running value use parallel_scan";
  add_note(error_at(checker->nest->unit, offset_of(lvalue),
                    "'%s' holds only a partial result here, so the body may only update it, as in "
                    "'%s'%s",
                    target->text, update_forms(target), remedy),
           offset_of(target->lvalue), format("it is a '%s' target", operator_name(target->op)));
}

static bool is_to_target(const struct checker *checker, const struct access *access) {
  struct analysis *analysis = checker->nest->analysis;
  return (access->kind & KPAR_USED) &&
         !(access->lvalue && has_node(checker->target->mentions, access->lvalue)) &&
         locations_overlap(&analysis->locations, access->address.location,
                           location_of(analysis, checker->target->partial));
}

static bool is_written_by(const struct checker *checker, const struct node *call, bool if_seen) {
  struct accesses accesses = accesses_in(checker->nest->analysis, call);
  EACH (access, accesses)
    if (is_to_target(checker, *access) &&
        (if_seen ? is_write(*access) : (*access)->kind & ACCESS_WRITE))
      return true;
  return false;
}

/* A function that gets the address must keep to the same forms, as far as it can be seen. */
static void check_receiver(struct checker *checker, const struct node *call,
                           const struct node *passed) {
  struct unit *unit = checker->nest->unit;
  const struct target *target = checker->target;
  struct accesses accesses = accesses_in(checker->nest->analysis, call);
  EACH (each, accesses) {
    const struct access *access = *each;
    if (access->is_unseen || access->site != call || !is_to_target(checker, access) ||
        map_get(&checker->explained, access->lvalue))
      continue;
    const struct update *update = access->lvalue ? update_round(checker, access->lvalue) : NULL;
    if (update)
      check_update(checker, update);
    else if (!access->lvalue)
      error_at(unit, offset_of(is_in_call(access) ? access->node : passed),
               "'%s' does not update '%s' with '%s'; call it before or after the loop",
               access->node->kind == NODE_CALL ? access->node->function->name : access->node->text,
               target->text, operator_name(target->op));
    else
      add_note(error_at(unit, offset_of(access->lvalue),
                        "this is a partial result of '%s', so '%s' may only update it, with '%s'",
                        target->text, function_at(unit, offset_of(access->node))->name,
                        operator_name(target->op)),
               offset_of(passed), "its address is passed here");
  }
}

static bool is_in_final(const struct nest *nest, const struct node *node) {
  bool in_final = false;
  for (; node != nest->body->parent; node = node->parent) {
    in_final |= is_directive(node, DIRECTIVE_FINAL);
    in_final &= !is_directive(node, DIRECTIVE_SCAN);
  }
  return in_final && is_scan(nest);
}

static const struct node *receiver_of(const struct node *address) {
  while (address->parent->kind == NODE_CAST) address = address->parent;
  return address->parent->kind == NODE_CALL ? address->parent : NULL;
}

static void check_mention(struct checker *checker, const struct node *mention) {
  struct target *target = checker->target;
  const struct node *use = use_of(mention);
  bool gives_address = target->count && is_pointer(mention->type) && use->kind == NODE_LOAD;
  if (gives_address && user_of(mention)->kind == NODE_ELEMENT) {
    use = use_of(user_of(mention));
    gives_address = false;
  }
  gives_address |= takes_address(use);
  const struct node *lvalue = child(use, 0), *call = gives_address ? receiver_of(use) : NULL;
  if (map_get(&checker->explained, lvalue)) return;
  if (is_in_final(checker->nest, mention)) {
    if (call ? is_written_by(checker, call, true) : is_store(use))
      error_at(checker->nest->unit, offset_of(lvalue),
               "'final' may only read the accumulator '%s'; update it before or after the final "
               "statement",
               target->text);
    return;
  }
  const struct update *update = gives_address ? NULL : update_round(checker, lvalue);
  bool whole_array = use->kind == NODE_ADDRESS && is_array(lvalue->type);
  if (update) {
    check_update(checker, update);
    *APPEND(target->updates) = update;
  } else if (call && !checker->location && !whole_array && is_written_by(checker, call, false)) {
    target->passed_by_address = true;
    if (target->op != REDUCE_CUSTOM) check_receiver(checker, call, lvalue);
  } else {
    refuse(checker, lvalue, use);
  }
}

void check_updates(struct nest *nest, struct target *target, const struct target *location) {
  struct checker checker = {.nest = nest, .target = target, .location = location};
  EACH (mention, target->mentions) check_mention(&checker, *mention);
  if (location)
    EACH (mention, location->mentions) check_mention(&checker, *mention);
}
