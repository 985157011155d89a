/* Spells out `memset(row, 0, n * sizeof *row)` and the like `memcpy` as loops over elements, which
 * can then be mapped as any other. */
#include "draft.h"

#include <string.h>

/* memcpy may start at a packed member, and may run past the end of an array in a struct. A loop
 * over elements may do neither. */
static bool may_start_in_struct(const struct node *pointer) {
  EACH_NODE (node, pointer)
    if ((node->kind == NODE_ADDRESS || node->kind == NODE_DECAY) &&
        (is_packed(child(node, 0)) || child(node, 0)->kind == NODE_MEMBER))
      return true;
  return false;
}

static struct node *typed_pointer(struct node *given) {
  while (given->kind == NODE_CAST && is_pointer(child(given, 0)->type)) given = child(given, 0);
  const struct type *element = is_pointer(given->type) ? given->type->element : NULL;
  return element && is_real(element) && !is_bool(element) && element->size <= sizeof(long) &&
                 !element->is_volatile && !element->is_under_aligned &&
                 !may_start_in_struct(given) && !has_effects(given)
             ? given
             : NULL;
}

/* The n of `n * size`, before it was widened. */
static struct node *count_in(struct node *bytes, size_t size) {
  for (size_t side = 0; side < 2 && is_binary(bytes, OP_MULTIPLY); side++) {
    struct node *count = child(bytes, !side);
    if (!has_value(child(bytes, side), (wide)size) || has_effects(count)) continue;
    return count->kind == NODE_CAST && is_integer(child(count, 0)->type) &&
                   child(count, 0)->type->size < count->type->size
               ? child(count, 0)
               : count;
  }
  return NULL;
}

static struct variable *saved(struct node *block, const char *name, struct node *value) {
  struct variable *variable = new_variable(name, value->type->plain, offset_of(block));
  add_child(block, declaration(variable, value, block->range));
  return variable;
}

static struct node *element_of(struct variable *pointer, struct variable *index,
                               struct range range) {
  struct node *element = wrap(NODE_ELEMENT, pointer->type->element, value_of(pointer, range));
  add_child(element, value_of(index, range));
  element->is_lvalue = true;
  return element;
}

/* Without `from`, it stores zeros. */
static void spell_out(const struct unit *unit, struct node *statement, struct node *to,
                      struct node *from, struct node *count) {
  struct range range = statement->range;
  const struct type *whole = unit->types.long_type;
  struct node *block = replace_node(statement, new_block(range));
  struct variable *target = saved(block, "to", to),
                  *source = from ? saved(block, "from", from) : NULL;
  struct variable *length = saved(block, "length", converted_to(whole, count));
  struct variable *index = new_variable("e", whole, range.begin);
  index->is_hidden = false;
  struct node *value = source ? load_of(element_of(source, index, range))
                              : integer_constant(to->type->element->plain, 0, range);
  struct node *loop = add_child(block, new_node(NODE_FOR, NULL, range));
  struct node *step = wrap(NODE_UPDATE, whole, name_of(index, range));
  step->op = OP_ADD;
  step->computed_as = whole;
  set_child(loop, LOOP_START, declaring(index, integer_constant(whole, 0, range), range));
  set_child(loop, LOOP_CONDITION,
            binary(OP_LESS, unit->types.int_type, value_of(index, range), value_of(length, range)));
  set_child(loop, LOOP_STEP, wrap(NODE_EVALUATE, NULL, step));
  set_child(loop, LOOP_BODY, assignment(element_of(target, index, range), value));
}

bool is_row_copy(const struct node *node) {
  return node->kind == NODE_CALL && calls_library(node) && node->parent->kind == NODE_EVALUATE &&
         node->parent->parent->kind != NODE_SEQUENCE && argument_count(node) == 3 &&
         !argument(node, 2)->is_constant &&
         (!strcmp(node->function->library->name, "memcpy") ||
          (!strcmp(node->function->library->name, "memset") && has_value(argument(node, 1), 0)));
}

void spell_out_copies(const struct unit *unit, struct node *body) {
  node_list calls = {0};
  EACH_NODE (node, body)
    if (is_row_copy(node) && (!is_loop(node->parent->parent) || node->parent->slot == LOOP_BODY))
      *APPEND(calls) = node;
  EACH (call, calls) {
    struct node *to = typed_pointer(argument(*call, 0)), *from = argument(*call, 1);
    struct node *count = to ? count_in(argument(*call, 2), to->type->element->size) : NULL;
    bool copies = is_pointer(from->type);
    from = copies ? typed_pointer(from) : NULL;
    if (count && (!copies || (from && same_type(from->type->element, to->type->element))))
      spell_out(unit, (*call)->parent, to, from, count);
  }
}
