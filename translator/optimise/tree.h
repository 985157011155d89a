/* Ways to copy and change device code. */
#ifndef KPAR_OPTIMISE_TREE_H
#define KPAR_OPTIMISE_TREE_H

#include "ir/unit.h"

/* What it declares gets new variables, which `renamed` collects, unless that is null or maps one to
 * itself. Each node's entry in `notes`, which may be null, also goes to its copy. */
struct node *copy_tree(const struct node *node, struct map *renamed, struct map *notes);
struct variable *copy_variable(const struct variable *variable, size_t offset);
void rename_in(struct node *code, const struct variable *old, struct variable *variable);

struct node *new_block(struct range range);
struct node *value_of(struct variable *variable, struct range range);
struct node *converted_to(const struct type *type, struct node *value);
struct node *only_if(struct node *condition, struct node *statement);
struct node *declaring(struct variable *variable, struct node *value, struct range range);

/* The statement, in a loop of one trip if it has a `continue`. */
struct node *as_one_trip(const struct unit *unit, struct node *statement);

/* Returns the new node. The old one may then be given another parent. */
struct node *replace_node(struct node *old, struct node *node);
void remove_node(struct node *statement);      /* from its block */
struct node *as_block(struct node *statement); /* puts it in one, unless it is one */
void insert_child(struct node *block, size_t slot, struct node *statement);

/* The statements of a block, and of the blocks and declarations in it. */
void flatten_into(node_list *list, struct node *statement);

size_t count_nodes(const struct node *code);
bool has_effects(const struct node *code); /* or may have */
bool is_packed(const struct node *lvalue); /* or a bit-field */
bool mentions(const struct node *code, const struct variable *variable);
bool is_assigned_in(const struct node *code, const struct variable *variable);

/* Whether every run of `region` evaluates the node, if the loops between them run at all. */
bool is_sure_in(const struct node *node, const struct node *region);

#endif
