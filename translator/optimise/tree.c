/* See tree.h. */
#include "tree.h"

struct variable *copy_variable(const struct variable *variable, size_t offset) {
  struct variable *copy = NEW(struct variable);
  *copy = *variable;
  copy->offset = offset;
  return copy;
}

struct node *copy_tree(const struct node *node, struct map *renamed, struct map *notes) {
  struct node *copy = copy_node(node);
  bool declares = renamed && node->kind == NODE_DECLARE && is_local(node->variable);
  if (declares && map_get(renamed, node->variable) != node->variable)
    map_put(renamed, node->variable, copy_variable(node->variable, node->variable->offset));
  if (renamed && (declares || node->kind == NODE_VARIABLE) && map_get(renamed, node->variable))
    copy->variable = map_get(renamed, node->variable);
  if (notes && map_get(notes, node)) map_put(notes, copy, map_get(notes, node));
  EACH_CHILD (part, node) set_child(copy, part->slot, copy_tree(part, renamed, notes));
  return copy;
}

void rename_in(struct node *code, const struct variable *old, struct variable *variable) {
  EACH_NODE (node, code)
    if (node->kind == NODE_VARIABLE && node->variable == old) node->variable = variable;
}

struct node *new_block(struct range range) { return new_node(NODE_BLOCK, NULL, range); }

struct node *value_of(struct variable *variable, struct range range) {
  return load_of(name_of(variable, range));
}

struct node *converted_to(const struct type *type, struct node *value) {
  return same_type(type, value->type) ? value : wrap(NODE_CAST, type->plain, value);
}

struct node *only_if(struct node *condition, struct node *statement) {
  struct node *branch = wrap(NODE_IF, NULL, condition);
  branch->range = statement->range;
  add_child(branch, statement);
  return branch;
}

struct node *declaring(struct variable *variable, struct node *value, struct range range) {
  return wrap(NODE_DECLARATIONS, NULL, declaration(variable, value, range));
}

struct node *as_one_trip(const struct unit *unit, struct node *statement) {
  if (!has_crossing_jump(statement)) return statement;
  struct node *once = new_node(NODE_DO, NULL, statement->range);
  set_child(once, LOOP_CONDITION, integer_constant(unit->types.int_type, 0, statement->range));
  set_child(once, LOOP_BODY, statement);
  return once;
}

struct node *replace_node(struct node *old, struct node *node) {
  set_child(old->parent, old->slot, node);
  return node;
}

void remove_node(struct node *statement) {
  struct node *block = statement->parent;
  for (size_t at = statement->slot; at + 1 < block->children.count; at++)
    set_child(block, at, child(block, at + 1));
  block->children.count--;
}

struct node *as_block(struct node *statement) {
  if (statement->kind == NODE_BLOCK) return statement;
  struct node *block = replace_node(statement, new_block(statement->range));
  add_child(block, statement);
  return block;
}

void insert_child(struct node *block, size_t slot, struct node *statement) {
  for (size_t at = block->children.count; at > slot; at--)
    set_child(block, at, child(block, at - 1));
  set_child(block, slot, statement);
}

void flatten_into(node_list *list, struct node *statement) {
  if (statement->kind != NODE_BLOCK && statement->kind != NODE_DECLARATIONS)
    *APPEND(*list) = statement;
  else
    EACH_CHILD (part, statement) flatten_into(list, part);
}

size_t count_nodes(const struct node *code) {
  size_t count = 0;
  EACH_NODE (node, code) count++;
  return count;
}

bool has_effects(const struct node *code) {
  EACH_NODE (node, code)
    if (is_store(node) ||
        (node->kind == NODE_CALL && !(calls_library(node) && !*node->function->library->pointers)))
      return true;
  return false;
}

bool mentions(const struct node *code, const struct variable *variable) {
  EACH_NODE (node, code)
    if (node->kind == NODE_VARIABLE && node->variable == variable) return true;
  return false;
}

bool is_assigned_in(const struct node *code, const struct variable *variable) {
  EACH_NODE (node, code)
    if (is_store(node) && storage_of(child(node, 0)) == variable) return true;
  return false;
}

bool is_packed(const struct node *lvalue) {
  for (; lvalue; lvalue = follows_pointer(lvalue) ? NULL : step_back(lvalue))
    if (lvalue->type->is_under_aligned ||
        (lvalue->kind == NODE_MEMBER && (lvalue->field->record->is_packed || is_bit_field(lvalue))))
      return true;
  return false;
}

static bool is_optional(const struct node *node) {
  const struct node *parent = node->parent;
  bool chooses = parent->kind == NODE_IF || parent->kind == NODE_CHOICE ||
                 parent->kind == NODE_SWITCH ||
                 (parent->kind == NODE_BINARY && is_logical(parent->op));
  bool ends_trip =
      is_loop(parent) && node->slot == (parent->kind == NODE_DO ? LOOP_CONDITION : LOOP_STEP);
  return ends_trip || (chooses && node->slot);
}

static bool may_stop(const struct node *code) {
  EACH_NODE (node, code)
    if (node->kind == NODE_CALL && call_kind(node) >= CALL_CHECK && call_kind(node) <= CALL_ABORT)
      return true;
  return false;
}

bool is_sure_in(const struct node *node, const struct node *region) {
  for (; node != region; node = node->parent) {
    if (is_optional(node)) return false;
    if (node->parent->kind != NODE_BLOCK && node->parent->kind != NODE_SEQUENCE) continue;
    for (size_t slot = 0; slot < node->slot; slot++) {
      const struct node *earlier = child(node->parent, slot);
      if (earlier && (has_crossing_jump(earlier) || may_stop(earlier))) return false;
    }
  }
  return true;
}
