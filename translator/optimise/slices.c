/* Builds the expressions that a mapping needs in other places than where the user wrote them. */
#include "draft.h"

#include <stdlib.h>

struct variable *declare_local(struct draft *draft, struct node *block, const char *name,
                               const struct type *type, struct node *value) {
  struct variable *variable = new_variable(name, type->plain, offset_of(block));
  map_put(&draft->declarations, variable,
          add_child(block,
                    declaration(variable, value ? converted_to(type, value) : NULL, block->range)));
  return variable;
}

struct node *copy_code(struct draft *draft, const struct node *node, struct map *renamed) {
  struct node *copy = copy_tree(node, renamed, &draft->uses_by_node);
  EACH_NODE (part, copy)
    if (part->kind == NODE_DECLARE) map_put(&draft->declarations, part->variable, part);
  return copy;
}

struct slicer {
  struct draft *draft;
  const struct node *region;
  struct node *block;
  struct map renamed;
};

static bool define_all(struct slicer *slicer, const struct node *expression);

static bool define(struct slicer *slicer, const struct variable *variable) {
  const struct node *home = map_get(&slicer->draft->declarations, variable);
  if (!home || !is_local(variable) || !is_inside(home, slicer->region) ||
      map_get(&slicer->renamed, variable))
    return true;
  if (!child(home, 0) || !is_scalar(variable->type) || variable->is_address_taken ||
      is_assigned_in(slicer->region, variable) || mentions(child(home, 0), variable) ||
      !define_all(slicer, child(home, 0)))
    return false;
  add_child(slicer->block, copy_code(slicer->draft, home, &slicer->renamed));
  return true;
}

static bool is_stable_load(const struct slicer *slicer, const struct node *load) {
  const struct variable *variable = named_variable(child(load, 0));
  const struct use *use = map_get(&slicer->draft->uses_by_node, load);
  if (variable && map_get(&slicer->draft->declarations, variable))
    return !variable->is_address_taken && !is_assigned_in(slicer->region, variable);
  return use ? !use->is_unstable && !use->is_partial : variable != NULL;
}

static bool define_all(struct slicer *slicer, const struct node *expression) {
  EACH_NODE (node, expression) {
    bool has_effect = !node->type || node->kind == NODE_LITERAL || node->kind == NODE_NOTE_NAN;
    if (has_effect || (node->kind == NODE_LOAD && !is_stable_load(slicer, node)) ||
        (node->kind == NODE_VARIABLE && !define(slicer, node->variable)))
      return false;
  }
  return !has_effects(expression);
}

struct node *slice(struct draft *draft, const struct node *expression, const struct node *region,
                   struct node *block) {
  struct slicer slicer = {draft, region, new_block(block->range), {0}};
  if (!define_all(&slicer, expression)) return NULL;
  EACH (definition, slicer.block->children) add_child(block, *definition);
  return copy_code(draft, expression, &slicer.renamed);
}

/* Counted loops. Their arithmetic is unsigned, since a distance need not fit the index's type. */

static struct node *number(const struct draft *draft, long value, struct range range) {
  return integer_constant(draft->unit->types.size_type, (unsigned long)value, range);
}

/* Its range is empty, lest it get the probe of the expression that it stands for. */
static struct node *first_of(const struct loop *loop, struct variable *first) {
  const size_t at = offset_of(loop->first);
  return converted_to(loop->compared_as, value_of(first, (struct range){at, at}));
}

struct node *count_trips_from(struct draft *draft, const struct loop *loop,
                              struct variable *first) {
  static const enum operation relations[] = {OP_LESS, OP_AT_MOST, OP_GREATER, OP_AT_LEAST};
  const struct type *size = draft->unit->types.size_type;
  struct range range = loop->bound->range;
  struct map none = {0};
  struct node *ends[] = {converted_to(size, first_of(loop, first)),
                         converted_to(size, copy_code(draft, loop->bound, &none))};
  struct node *trips = binary(OP_SUBTRACT, size, ends[loop->step > 0], ends[loop->step < 0]);
  if (loop->relation == BELOW || loop->relation == ABOVE)
    trips = binary(OP_SUBTRACT, size, trips, number(draft, 1, range));
  trips = binary(OP_DIVIDE, size, trips, number(draft, labs(loop->step), range));
  struct node *choice = wrap(NODE_CHOICE, size,
                             binary(relations[loop->relation], draft->unit->types.int_type,
                                    first_of(loop, first), copy_code(draft, loop->bound, &none)));
  add_child(choice, binary(OP_ADD, size, trips, number(draft, 1, range)));
  add_child(choice, number(draft, 0, range));
  return choice;
}

struct variable *declare_trips(struct draft *draft, struct node *block, const struct loop *loop,
                               struct variable **first) {
  *first = declare_local(draft, block, "first", loop->index->type,
                         copy_code(draft, loop->first, &(struct map){0}));
  return declare_local(draft, block, "trips", draft->unit->types.size_type,
                       count_trips_from(draft, loop, *first));
}

struct node *index_after(struct draft *draft, const struct loop *loop, struct variable *first,
                         struct node *trips) {
  const struct type *size = draft->unit->types.size_type;
  if (loop->step != 1)
    trips = binary(OP_MULTIPLY, size, trips, number(draft, loop->step, trips->range));
  return converted_to(
      first->type, binary(OP_ADD, size, converted_to(size, value_of(first, trips->range)), trips));
}

/* Added in the index's own type, a constant cannot wrap, so nvcc folds it into the addresses. */
struct node *index_ahead(struct draft *draft, const struct loop *loop, struct variable *first,
                         struct node *trips, struct node *more) {
  const struct type *type = first->type;
  if (!same_type(type, more->type) || labs(loop->step) >= 1 << 12)
    return index_after(draft, loop, first,
                       binary(OP_ADD, trips->type, trips, converted_to(trips->type, more)));
  return binary(OP_ADD, type, index_after(draft, loop, first, trips),
                binary(OP_MULTIPLY, type, more, integer_constant(type, loop->step, more->range)));
}

void declare_index(struct draft *draft, struct node *block, const struct loop *loop,
                   struct node *value) {
  map_put(&draft->declarations, loop->index,
          add_child(block, declaration(loop->index, value, block->range)));
}

struct node *one_trip(struct draft *draft, const struct inner_loop *loop, struct node *index) {
  struct node *block = new_block(loop->node->range);
  declare_index(draft, block, &loop->header, index);
  add_child(block, as_one_trip(draft->unit, child(loop->node, LOOP_BODY)));
  return block;
}

/* Stages. */

struct variable *add_member(variable_list *members, const char *name, const struct type *type) {
  struct variable *member =
      generated_variable(format("%s.m%zu", name, members->count), type->plain);
  return *APPEND(*members) = member;
}

size_t bytes_of(variable_list members) {
  size_t bytes = 0;
  EACH (member, members) bytes = round_up(bytes, (*member)->type->size) + (*member)->type->size;
  return bytes > sizeof(int) ? round_up(bytes, sizeof(long)) : members.count ? sizeof(int) : 0;
}

struct node *stage_trip(const struct draft *draft, struct range range) {
  return value_of(generated_variable("kpar_trip", draft->unit->types.size_type), range);
}

struct node *stage_ahead(const struct draft *draft, struct range range) {
  return value_of(generated_variable("kpar_ahead", draft->unit->types.int_type), range);
}
