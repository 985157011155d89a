/* Builds and walks the tree. */
#include "program.h"

struct node *new_node(enum node_kind kind, const struct type *type, struct range range) {
  struct node *node = NEW(struct node);
  node->kind = kind;
  node->type = type;
  node->range = range;
  return node;
}

void set_child(struct node *parent, size_t slot, struct node *child) {
  while (parent->children.count <= slot) *APPEND(parent->children) = NULL;
  parent->children.items[slot] = child;
  if (!child) return;
  child->parent = parent;
  child->slot = (unsigned)slot;
}

struct node *add_child(struct node *parent, struct node *child) {
  set_child(parent, parent->children.count, child);
  return child;
}

struct node *wrap(enum node_kind kind, const struct type *type, struct node *child) {
  struct node *node = new_node(kind, type, child->range);
  add_child(node, child);
  return node;
}

struct node *copy_node(const struct node *node) {
  struct node *copy = NEW(struct node);
  *copy = *node;
  copy->parent = NULL;
  copy->children = (node_list){0};
  return copy;
}

struct node *name_of(struct variable *variable, struct range range) {
  struct node *name = new_node(NODE_VARIABLE, variable->type, range);
  name->variable = variable;
  name->is_lvalue = true;
  return name;
}

struct node *load_of(struct node *lvalue) { return wrap(NODE_LOAD, lvalue->type->plain, lvalue); }

struct node *integer_constant(const struct type *type, wide value, struct range range) {
  struct node *node = new_node(NODE_CONSTANT, type, range);
  node->is_constant = true;
  node->integer = value;
  return node;
}

struct node *binary(enum operation op, const struct type *type, struct node *left,
                    struct node *right) {
  struct node *node = wrap(NODE_BINARY, type, left);
  node->op = op;
  add_child(node, right);
  return node;
}

struct node *assignment(struct node *lvalue, struct node *value) {
  struct node *store = wrap(NODE_ASSIGN, lvalue->type->plain, lvalue);
  add_child(store, value);
  return wrap(NODE_EVALUATE, NULL, store);
}

struct node *declaration(struct variable *variable, struct node *initialiser, struct range range) {
  struct node *node = new_node(NODE_DECLARE, NULL, range);
  node->variable = variable;
  set_child(node, 1, NULL);
  set_child(node, 0, initialiser);
  return node;
}

struct node *live_child_from(const struct node *node, size_t slot) {
  for (; slot < node->children.count; slot++)
    if (live_child(node, slot)) return node->children.items[slot];
  return NULL;
}

struct node *next_live_after(const struct node *node, const struct node *root) {
  for (; node != root; node = node->parent) {
    struct node *sibling = live_child_from(node->parent, node->slot + 1);
    if (sibling) return sibling;
  }
  return NULL;
}

struct node *next_live(const struct node *node, const struct node *root) {
  struct node *first = live_child_from(node, 0);
  return first ? first : next_live_after(node, root);
}

struct node *next_in_text(const struct node *node, const struct node *root) {
  for (size_t slot = 0;; slot = node->slot + 1, node = node->parent) {
    for (; slot < node->children.count; slot++)
      if (child(node, slot)) return child(node, slot);
    if (node == root) return NULL;
  }
}

bool is_inside(const struct node *node, const struct node *root) {
  while (node && node != root) node = node->parent;
  return node != NULL;
}

bool can_run(const struct node *node) {
  while (node && !node->is_dead) node = node->parent;
  return !node;
}

struct node *find_kind(const struct node *root, enum node_kind kind) {
  EACH_NODE (node, root)
    if (node->kind == kind) return node;
  return NULL;
}
