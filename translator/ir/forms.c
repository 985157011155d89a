/* What a single statement or expression amounts to. */
#include "program.h"

#include <stdint.h>
#include <string.h>

const char *operation_text(enum operation op) {
  static const char *const texts[] = {"",   "+",  "-", "*", "/",  "%",  "&",        "|",       "^",
                                      "<<", ">>", "<", ">", "<=", ">=", "==",       "!=",      "&&",
                                      "||", ",",  "-", "+", "~",  "!",  "__real__", "__imag__"};
  return texts[op];
}

static bool is_unwritten(const struct node *node) {
  return node->kind == NODE_LOAD || node->kind == NODE_DECAY ||
         (node->kind == NODE_CAST && node->is_implicit);
}

struct node *bare(const struct node *node) {
  while (node && is_unwritten(node)) node = child(node, 0);
  return (struct node *)node;
}

struct node *without_casts(const struct node *node) {
  while (node && (is_unwritten(node) || node->kind == NODE_CAST)) node = child(node, 0);
  return (struct node *)node;
}

struct variable *named_variable(const struct node *node) {
  node = bare(node);
  return is_kind(node, NODE_VARIABLE) ? node->variable : NULL;
}

struct node *user_of(const struct node *value) {
  struct node *user = value->parent;
  while (user && is_unwritten(user)) user = user->parent;
  return user;
}

static bool is_empty(const struct node *statement) {
  return statement->kind == NODE_BLOCK && !statement->children.count;
}

struct node *only_statement(const struct node *statement) {
  const struct node *only = NULL;
  if (statement->kind != NODE_BLOCK) return (struct node *)statement;
  EACH (inner, statement->children) {
    if (is_empty(*inner)) continue;
    if (only) return (struct node *)statement;
    only = *inner;
  }
  return only ? only_statement(only) : (struct node *)statement;
}

struct node *expression_of(const struct node *statement) {
  return is_kind(statement, NODE_EVALUATE) ? child(statement, 0) : (struct node *)statement;
}

bool is_discarded(const struct node *value) {
  const struct node *parent = value->parent;
  if (!parent || !value->type || parent->kind == NODE_EVALUATE || parent->kind == NODE_MERGE)
    return true;
  switch (parent->kind) {
  case NODE_CAST: return is_void(parent->type) || is_discarded(parent);
  case NODE_SEQUENCE: return is_discarded(parent);
  case NODE_CHOICE: return value->slot && is_discarded(parent);
  case NODE_BINARY:
    if (parent->op == OP_COMMA && !value->slot) return true;
    return (parent->op == OP_COMMA || is_logical(parent->op)) && value->slot &&
           is_discarded(parent);
  default: return false;
  }
}

bool may_repeat(const struct node *node) {
  return is_loop(node) && !(node->kind == NODE_DO && has_value(child(node, LOOP_CONDITION), 0));
}

static bool has_label(const struct node *node, bool or_case) {
  if (node->kind == NODE_LABEL || (or_case && node->kind == NODE_CASE)) return true;
  EACH (part, node->children)
    if (*part && !(*part)->is_constant && has_label(*part, or_case && node->kind != NODE_SWITCH))
      return true;
  return false;
}

bool has_entry(const struct node *code) { return has_label(code, true); }

bool is_null_pointer(const struct node *node) { return has_value(without_casts(node), 0); }

/* Equal constants are alike however they are spelled. A missing subscript is 0. */
static bool is_plain_integer(const struct node *node) {
  return !node || (is_integer_constant(node) && !node->is_lvalue);
}

static bool same_operation(const struct node *a, const struct node *b) {
  if (a->kind != b->kind || a->op != b->op) return false;
  switch (a->kind) {
  case NODE_VARIABLE: return a->variable == b->variable;
  case NODE_MEMBER: return a->field == b->field;
  case NODE_FUNCTION:
  case NODE_CALL: return a->function == b->function;
  case NODE_STRING:
    return same_type(a->type, b->type) &&
           memcmp(a->string->bytes, b->string->bytes, a->string->length * a->string->width) == 0;
  case NODE_CONSTANT: return same_type(a->type, b->type) && a->integer == b->integer;
  case NODE_CAST: return same_type(a->type, b->type);
  case NODE_UPDATE: return a->is_postfix == b->is_postfix;
  case NODE_ELEMENT:
  case NODE_HALF:
  case NODE_ADDRESS:
  case NODE_UNARY:
  case NODE_BINARY:
  case NODE_ASSIGN:
  case NODE_CHOICE: return true;
  default: return false;
  }
}

bool same_expression(const struct node *a, const struct node *b) {
  a = bare(a), b = bare(b);
  if (a == b) return true;
  if (is_plain_integer(a) || is_plain_integer(b))
    return is_plain_integer(a) && is_plain_integer(b) &&
           (a ? a->integer : 0) == (b ? b->integer : 0);
  if (!same_operation(a, b)) return false;
  for (size_t slot = 0; slot < a->children.count || slot < b->children.count; slot++)
    if (!same_expression(live_child(a, slot), live_child(b, slot))) return false;
  return true;
}

size_t expression_hash(const struct node *node) {
  node = bare(node);
  if (is_plain_integer(node)) return node ? (size_t)node->integer : 0;
  size_t hash = mix(node->kind, node->op);
  if (node->kind == NODE_VARIABLE) return mix(hash, (uintptr_t)node->variable);
  if (node->kind == NODE_MEMBER) hash = mix(hash, (uintptr_t)node->field);
  EACH_CHILD (part, node) hash += expression_hash(part) * (2 * part->slot + 3);
  return hash;
}
