/* What to do about a scalar, or one place in memory, that all iterations write. The wrong remedy
 * would silence the error and keep the wrong result, so each is offered only for the uses that it
 * suits. */
#include "analysis/liveness.h"
#include "rules.h"

/* What the body does with the variable. */
struct habits {
  const struct update *update; /* one of those that have an operator, or else any */
  bool is_read;                /* outside its own updates */
  bool updates_alike, stores_one_constant;
};

static bool is_part_of(const struct update *update, const struct node *mention) {
  return has_node(update->mentions, mention) ||
         (update->companion && child(update->companion, 0) == mention);
}

/* The outermost one. */
static const struct update *update_with(const struct nest *nest, const struct node *mention) {
  const struct update *found = NULL;
  size_t statements = 0;
  for (const struct node *node = mention; node != nest->body && statements < 4;
       statements += !node->type) {
    const struct update *update = match_update(node = node->parent);
    if (update && is_part_of(update, mention)) found = update;
  }
  return found;
}

static bool stores_constant(const struct update *update, const struct update *other) {
  return is_plain_store(update) && is_plain_store(other) &&
         update->operands.items[0]->is_constant &&
         same_expression(update->operands.items[0], other->operands.items[0]);
}

static bool counts(const struct nest *nest, const struct node *mention) {
  return in_range(nest->range, offset_of(mention)) && !mention->first_word && can_run(mention);
}

static struct habits habits_of(const struct nest *nest, node_list mentions) {
  struct habits habits = {.updates_alike = true, .stores_one_constant = true};
  EACH (mention, mentions) {
    if (!counts(nest, *mention)) continue;
    const struct update *update = update_with(nest, *mention);
    habits.is_read |= !update || !is_discarded(update->node);
    if (takes_address(use_of(*mention))) habits.updates_alike = habits.stores_one_constant = false;
    if (!update) continue;
    if (!habits.update) habits.update = update;
    habits.updates_alike &= update->has_op && has_op(habits.update, update->op) &&
                            !update->companion == !habits.update->companion;
    habits.stores_one_constant &= stores_constant(update, habits.update);
  }
  return habits;
}

/* Null if no clause would do. */
static const char *clause_for(const struct nest *nest, struct habits habits, const char *name) {
  const struct update *update = habits.update;
  if (!update || (!habits.updates_alike && !habits.stores_one_constant)) return NULL;
  if (habits.stores_one_constant) {
    const struct node *value = update->operands.items[0];
    if (habits.is_read) return NULL;
    if (!has_value(value, 0) && !has_value(value, 1))
      return "put '#pragma kpar atomic' before each store";
    return format("add reduce(%s: %s)", value->integer ? "||" : "&&", name);
  }
  if (update->companion)
    return habits.is_read ? NULL
                          : format("add reduce(%sloc: %s, %s)", operator_name(update->op),
                                   code_of(nest->unit, update->object),
                                   code_of(nest->unit, child(update->companion, 0)));
  if (!habits.is_read) return format("add reduce(%s: %s)", operator_name(update->op), name);
  return format("for its running value, use parallel_scan(%s: %s), with '#pragma kpar final' "
                "before each statement that reads it",
                operator_name(update->op), name);
}

/* Whether some store comes before the first read, so that the read may always follow one. */
static bool may_be_temporary(const struct nest *nest, const struct variable *variable) {
  EACH (access, nest->analysis->accesses)
    if (variable_at((*access)->address) == variable) return !((*access)->kind & ACCESS_READ);
  return false;
}

/* As `bad` is in `if (h[i] < 0) bad = i`. */
static bool may_mark_failure(const struct nest *nest, const struct variable *variable) {
  EACH (access, nest->analysis->accesses)
    if (variable_at((*access)->address) == variable &&
        ((*access)->kind & ACCESS_READ || reached_at((*access)->position) < BY_MANY))
      return false;
  return is_integer(variable->type);
}

const char *scalar_remedy(const struct nest *nest, const struct variable *variable) {
  const char *clause = is_pointer(variable->type)
                           ? NULL
                           : clause_for(nest, habits_of(nest, variable->mentions), variable->name);
  if (clause) return clause;
  if (!read_in_body(nest, variable))
    return format(
        "%sdeclare it in the body, and if its last value is needed, compute that after the loop",
        may_mark_failure(nest, variable)
            ? format("if it marks a failure, set it to 1 and add reduce(||: %s); otherwise ",
                     variable->name)
            : "");
  return format("%san iteration needs what an earlier one left, so compute it from the index, or "
                "remove the directive",
                may_be_temporary(nest, variable)
                    ? "if every iteration does set it first, declare it in the body; otherwise "
                    : "");
}

/* Whether a clause could name it. */
static bool stays_in_place(const struct nest *nest, const struct access *write) {
  if (!write->lvalue || is_in_call(write) || variance_of(write->address.term) ||
      !is_real(write->type) || !is_addressable(write->lvalue) ||
      !is_pure(nest->unit, write->lvalue))
    return false;
  EACH_NODE (node, write->lvalue)
    if (node->kind == NODE_VARIABLE && owns(nest, node->variable)) return false;
  return true;
}

const char *place_remedy(const struct nest *nest, const struct access *write) {
  node_list mentions = {0};
  if (!stays_in_place(nest, write)) return NULL;
  EACH (each, nest->analysis->accesses) {
    const struct access *other = *each;
    if (!(other->kind & KPAR_USED) || !other->address.location ||
        !locations_overlap(&nest->analysis->locations, other->address.location,
                           write->address.location) ||
        overlap_of(other, write) == OVERLAP_NONE)
      continue;
    if (!other->lvalue || is_in_call(other) || !same_expression(other->lvalue, write->lvalue))
      return NULL;
    *APPEND(mentions) = (struct node *)other->lvalue;
  }
  const struct habits habits = habits_of(nest, mentions);
  return habits.is_read || habits.stores_one_constant
             ? NULL
             : clause_for(nest, habits, code_of(nest->unit, write->lvalue));
}

bool is_part_of_sum(const struct access *access) {
  const struct node *store = access->node;
  while (store->parent && store->parent->type && !is_store(store)) store = store->parent;
  const struct update *update = is_store(store) ? match_update(store) : NULL;
  return update && update->has_op && is_discarded(store) &&
         has_node(update->mentions, access->lvalue);
}
