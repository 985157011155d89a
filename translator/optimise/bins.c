/* Gathers atomic sums in each block's shared memory, if nothing in the kernel reads them. */
#include "draft.h"

enum { MOST_TYPES = 2 };

static bool is_only_summed(struct draft *draft, const struct use *sum) {
  EACH (other, draft->uses)
    if (!((*other)->commutes && same_type((*other)->access->type, sum->access->type)) &&
        !are_different_objects(draft, sum, *other))
      return false;
  return true;
}

static bool add_type(struct schedule *schedule, const struct type *type) {
  EACH (known, schedule->bin_types)
    if (same_type(*known, type)) return true;
  if (schedule->bin_types.count == MOST_TYPES) return false;
  *APPEND(schedule->bin_types) = type->plain;
  return true;
}

static struct node *amount_of(const struct update *update) {
  const struct type *type = update->object->type->plain;
  if (update->operands.count) {
    struct node *operand = update->operands.items[0];
    return converted_to(type, operand->is_lvalue ? operand->parent : operand);
  }
  struct node *one = integer_constant(type, 1, update->node->range);
  if (is_floating(type)) one->number.real = 1;
  return one;
}

/* Neighbouring iterations that add to neighbouring elements do not contend. */
static bool may_contend(struct draft *draft, const struct use *use) {
  size_t densest = draft->schedule->order[draft->schedule->rank - 1];
  return !stride_along(draft, use, counter_along(draft, use, densest));
}

bool keep_bins(struct draft *draft) {
  EACH (each, draft->uses) {
    const struct use *use = *each;
    const struct type *type = use->access->type;
    if (!use->commutes || !use->writes || use->is_own || is_in_call(use->access) ||
        type->is_atomic || (type->size != sizeof(int) && type->size != sizeof(long)) ||
        !is_real(type) || !may_contend(draft, use))
      continue;
    struct node *statement = use->site;
    while (statement->kind != NODE_ATOMICALLY) statement = statement->parent;
    const struct update *update = match_atomic(child(statement, 0));
    if (update->operands.count > 1 || !is_only_summed(draft, use) ||
        !add_type(draft->schedule, type))
      continue;
    struct node *binned = replace_node(statement, new_node(NODE_BINNED, NULL, statement->range));
    binned->op = update->subtracts ? OP_SUBTRACT : OP_ADD;
    add_child(binned, (struct node *)update->object);
    add_child(binned, amount_of(update));
    draft->schedule->flags |= KPAR_KEEPS_BINS;
  }
  return draft->schedule->bin_types.count;
}
