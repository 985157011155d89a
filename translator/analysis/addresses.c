/* Follows addresses that are held in integers.
 *
 * On a GPU an object's copy has another address, with the same low 8 bits. That does no harm while
 * such an integer is only tested for alignment, compared with another, or moved a little and made a
 * pointer again. Any other use lets the address be seen. And a pointer that is made from any other
 * integer may lead anywhere. */
#include "walker.h"

enum { KEPT_ALIGNMENT = 256 };

struct addresses {
  const struct walker *walker;
  struct map holders; /* variables, and functions by their results */
  bool judging, seen, foreign;
};

static bool is_address(const struct addresses *addresses, const struct node *node);

static bool stays_address(const struct addresses *addresses, const struct node *node) {
  const struct node *left = child(node, 0), *right = child(node, 1);
  if (node->kind == NODE_ASSIGN || node->op == OP_COMMA) return is_address(addresses, right);
  if (!right) return is_address(addresses, left);
  if (!is_additive(node->op) && node->op != OP_AND && node->op != OP_OR) return false;
  bool first = is_address(addresses, left), second = is_address(addresses, right);
  if (first == second || (second && (node->op == OP_SUBTRACT || node->kind == NODE_UPDATE)))
    return false;
  if (is_additive(node->op)) return true;
  const struct node *bits = first ? right : left;
  return is_integer_constant(bits) &&
         (unsigned long)(node->op == OP_AND ? ~bits->integer : bits->integer) < KEPT_ALIGNMENT;
}

static bool is_address(const struct addresses *addresses, const struct node *node) {
  if (!node->type || node->type->kind != TYPE_INTEGER) return false;
  switch (node->kind) {
  case NODE_CAST:
  case NODE_LOAD: return is_pointer(child(node, 0)->type) || is_address(addresses, child(node, 0));
  case NODE_VARIABLE: return map_get(&addresses->holders, node->variable);
  case NODE_CALL: return map_get(&addresses->holders, node->function);
  case NODE_BINARY:
  case NODE_ASSIGN:
  case NODE_UPDATE: return stays_address(addresses, node);
  case NODE_UNARY: return node->op == OP_NEGATE && is_address(addresses, child(node, 0));
  default: return false;
  }
}

/* Of a node that has an address among its operands. */
static bool is_harmless(const struct addresses *addresses, const struct node *user) {
  if (!user->type) return user->kind != NODE_SWITCH;
  if (is_address(addresses, user)) return true;
  if (user->kind == NODE_CAST) return !is_floating(user->type);
  if (user->kind != NODE_BINARY) return user->kind == NODE_UNARY && user->op == OP_NOT;
  if (is_logical(user->op) || user->op == OP_COMMA) return true;
  bool first = is_address(addresses, child(user, 0));
  const struct node *other = child(user, first);
  if (is_address(addresses, other)) return user->op == OP_SUBTRACT || is_comparison(user->op);
  unsigned long number = is_integer_constant(other) ? (unsigned long)other->integer : -1UL;
  if (user->op == OP_REMAINDER) return first && number && KEPT_ALIGNMENT % number == 0;
  return (user->op == OP_AND || is_comparison(user->op)) && number < KEPT_ALIGNMENT;
}

static bool is_number(const struct addresses *addresses, const struct node *value) {
  return !is_address(addresses, value) && !is_integer_constant(value);
}

/* `to` is null for memory. */
static void flow(struct addresses *addresses, const void *to, const struct node *value) {
  if (!value) return;
  if (to && is_address(addresses, value)) set_add(&addresses->holders, to);
  if (!addresses->judging) return;
  addresses->seen |= !to && is_address(addresses, value);
  if (to && map_get(&addresses->holders, to) && is_number(addresses, value))
    addresses->seen = addresses->foreign = true;
}

/* Returns whether the node does nothing with its operands but hand them on. */
static bool note_flows(struct addresses *addresses, const struct node *node,
                       const struct function *function) {
  const struct variable *variable = named_variable(child(node, 0));
  switch (node->kind) {
  case NODE_DECLARE: flow(addresses, node->variable, live_child(node, 0)); return true;
  case NODE_RETURN: flow(addresses, function, child(node, 0)); return true;
  case NODE_ASSIGN:
    flow(addresses, map_get(&addresses->walker->outer, variable) ? NULL : variable, child(node, 1));
    return true;
  case NODE_CALL:
    if (call_kind(node) != CALL_VISIBLE) return false;
    EACH (parameter, node->function->parameters)
      flow(addresses, *parameter,
           argument(node, (size_t)(parameter - node->function->parameters.items)));
    return true;
  default: return false;
  }
}

static void search(struct addresses *addresses, const struct node *code,
                   const struct function *function) {
  EACH_NODE (node, code) {
    if (note_flows(addresses, node, function) || !addresses->judging) continue;
    if (node->kind == NODE_CAST && is_pointer(node->type) && is_integer(child(node, 0)->type))
      addresses->foreign |= is_number(addresses, child(node, 0));
    EACH_CHILD (operand, node)
      if (is_address(addresses, operand)) addresses->seen |= !is_harmless(addresses, node);
  }
}

static void search_all(struct addresses *addresses, const struct node *code) {
  search(addresses, code, NULL);
  EACH (function, addresses->walker->entered) search(addresses, (*function)->body, *function);
}

void follow_addresses(struct walker *walker, const struct node *code,
                      const struct function *exported) {
  if (!walker->made_integers.count && !walker->from_integers) return;
  struct addresses addresses = {.walker = walker};
  for (size_t known = -1; known != addresses.holders.count;) {
    known = addresses.holders.count;
    search_all(&addresses, code);
  }
  addresses.judging = true;
  search_all(&addresses, code);
  if (addresses.foreign && walker->from_integers)
    walker->locations->reach_flags |= KPAR_MAKES_POINTERS;
  if (addresses.seen || (exported && map_get(&addresses.holders, exported)))
    EACH (location, walker->made_integers)
      if (*location) find_location(*location)->flags |= KPAR_ADDRESS_SEEN;
}
