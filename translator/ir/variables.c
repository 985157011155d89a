/* Variables: where they are mentioned, and the ways that lead from them to an lvalue. */
#include "program.h"

struct variable *new_variable(const char *name, const struct type *type, size_t offset) {
  struct variable *variable = NEW(struct variable);
  *variable = (struct variable){.name = name,
                                .type = type,
                                .offset = offset,
                                .alignment = type->alignment,
                                .is_hidden = true};
  return variable;
}

struct variable *generated_variable(const char *name, const struct type *type) {
  struct variable *variable = new_variable(name, type, 0);
  variable->is_generated = true;
  return variable;
}

struct node *use_of(const struct node *lvalue) {
  for (;;) {
    struct node *user = lvalue->parent;
    if (user->kind == NODE_DECAY && is_kind(user->parent, NODE_ELEMENT) && !user->slot)
      lvalue = user->parent;
    else if (user->kind == NODE_MEMBER || user->kind == NODE_HALF)
      lvalue = user;
    else
      return user;
  }
}

void find_uses(const struct node *body) {
  EACH_IN_TEXT (node, body) {
    if (node->kind != NODE_VARIABLE) continue;
    *APPEND(node->variable->mentions) = node;
    node->variable->is_in_clause |= node->first_word != NULL;
  }
  EACH_NODE (node, body) {
    if (node->kind != NODE_VARIABLE) continue;
    const struct node *use = use_of(node);
    node->variable->is_assigned |= is_store(use);
    node->variable->is_address_taken |= takes_address(use);
  }
}

bool keeps_its_value(const struct variable *variable) {
  return is_local(variable) && !variable->type->is_volatile && !variable->is_assigned &&
         !variable->is_address_taken && !variable->is_named_elsewhere;
}

struct node *lasting_value(const struct variable *variable) {
  return keeps_its_value(variable) ? variable->initialiser : NULL;
}

struct node *step_back(const struct node *lvalue) {
  if (lvalue->kind != NODE_ELEMENT && lvalue->kind != NODE_MEMBER && lvalue->kind != NODE_HALF)
    return NULL;
  struct node *from = child(lvalue, 0);
  /* A cast that only adds a qualifier changes nothing. */
  while (from->kind == NODE_CAST && from->is_implicit && is_pointer(child(from, 0)->type) &&
         same_type(from->type->element, child(from, 0)->type->element))
    from = child(from, 0);
  return from->kind == NODE_LOAD || from->kind == NODE_DECAY ? child(from, 0) : from;
}

bool follows_pointer(const struct node *lvalue) {
  return lvalue->kind == NODE_ELEMENT && !is_array(step_back(lvalue)->type);
}

struct variable *root_of(const struct node *lvalue) {
  while (step_back(lvalue)) lvalue = step_back(lvalue);
  return lvalue->kind == NODE_VARIABLE ? lvalue->variable : NULL;
}

size_t pointers_to(const struct node *lvalue) {
  size_t count = 0;
  for (; lvalue; lvalue = step_back(lvalue)) count += follows_pointer(lvalue);
  return count;
}

struct variable *storage_of(const struct node *lvalue) {
  for (; step_back(lvalue); lvalue = step_back(lvalue))
    if (follows_pointer(lvalue)) return NULL;
  return lvalue->kind == NODE_VARIABLE ? lvalue->variable : NULL;
}

/* What a GPU cannot use includes the members of a big-endian struct. */
bool is_addressable(const struct node *lvalue) {
  for (; lvalue && !follows_pointer(lvalue); lvalue = step_back(lvalue)) {
    if (!lvalue->is_lvalue || lvalue->kind == NODE_OTHER || lvalue->type->kind == TYPE_OTHER ||
        (lvalue->kind == NODE_VARIABLE && lvalue->variable->is_register))
      return false;
    if (lvalue->kind == NODE_MEMBER &&
        ((lvalue->gpu_problem && exists_on_gpu(lvalue->type)) ||
         (!is_bit_field(lvalue) && lvalue->field->alignment < lvalue->type->plain->alignment)))
      return false;
  }
  return !lvalue || !lvalue->type->is_under_aligned;
}

bool is_memory_load(const struct node *node) {
  const struct node *lvalue = node->kind == NODE_LOAD ? child(node, 0) : NULL;
  if (!lvalue || is_bit_field(lvalue) || !is_scalar(lvalue->type)) return false;
  for (const struct node *step = lvalue; step; step = step_back(step))
    if (step->kind == NODE_ELEMENT) return true;
  return !root_of(lvalue);
}

void name_extents(struct map *texts, const struct type *type, const char *object) {
  const struct type *last = NULL;
  for (const struct type *each = type; each; each = each->element)
    if (each->extent) last = each;
  for (; last && type != last->element; type = type->element, object = format("%s[0]", object))
    if (type->extent)
      map_put(texts, type->extent,
              format("sizeof %s / %zu", object, larger(fixed_element(type)->size, 1)));
}
