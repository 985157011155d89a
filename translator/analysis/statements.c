/* Walks statements, and keeps what the walk finds of each node. */
#include "walker.h"

struct access *record(struct walker *walker, struct access access) {
  struct access *kept = NEW(struct access);
  *kept = access;
  if (walker->is_before) return kept;
  kept->site = walker->site ? walker->site : access.node;
  kept->position = walker->position;
  kept->in_final = walker->in_final;
  *APPEND(walker->analysis->accesses) = kept;
  if (!(access.kind & KPAR_USED) || access.is_unseen) return kept;
  struct location *location = find_location(access.address.location);
  mark_location(location, access.type, access.kind & KPAR_USED);
  if (is_arithmetic(access.type)) location->as_number |= access.kind & KPAR_USED;
  if (access.kind & ACCESS_WRITE) location->stored_by = access.node;
  kept->is_atomic |= access.type->is_atomic ||
                     (walker->atomic &&
                      (!walker->atomic->node || has_node(walker->atomic->mentions, access.lvalue)));
  if (access.type->is_volatile || access.type->is_atomic) {
    /* Two threads might read different values, so it counts as an effect of its own. */
    walker->analysis->synchronises = true;
    kept->kind |= ACCESS_STOP;
  }
  return kept;
}

struct value initialise(struct walker *walker, struct location *location,
                        const struct node *initialiser) {
  const struct type *type = initialiser->type;
  if (is_arithmetic(type)) find_location(location)->as_number |= KPAR_WRITTEN;
  if (initialiser->kind != NODE_LIST) {
    struct value value = walk(walker, initialiser);
    if (!is_array(type)) store_location(walker->locations, location, value.location, type);
    return value;
  }
  EACH_CHILD (item, initialiser) {
    struct location *part =
        item->field ? part_of(walker->locations, location, item->field) : location;
    note_in_memory(walker, initialise(walker, part, child(item, 0)), child(item, 0)->type);
  }
  return (struct value){0};
}

struct value walk_declaration(struct walker *walker, const struct node *node) {
  struct variable *variable = node->variable;
  const struct node *initialiser = live_child(node, 0);
  walk(walker, live_child(node, 1));
  if (!is_local(variable)) return (struct value){0};
  const struct section *section =
      walker->kernel ? map_get(&walker->kernel->code.sections, variable) : NULL;
  if (section) walk(walker, section->first);
  struct private_variable own = {.variable = variable, .count = section ? node : NULL};
  struct binding *binding = bind_private(walker, &own);
  if (!initialiser) return (struct value){0};
  struct value value = initialise(walker, binding->address.location, initialiser);
  if (!binding->is_tracked) note_in_memory(walker, value, initialiser->type);
  if (value.term) set_value(walker, binding, value);
  return value;
}

static void walk_clauses(struct walker *walker, const struct node *node) {
  for (const struct node *value = live_child_from(node, 1); value;
       value = live_child_from(node, value->slot + 1))
    walk(walker, value);
  EACH (clause, node->pragma->syntax.clauses) {
    struct function *function = named_function(clause_expression(node->pragma, clause->function));
    if (function && function->kind == CALL_VISIBLE) enter_function(walker, function, NULL, 0);
  }
}

static void walk_atomically(struct walker *walker, const struct node *statement) {
  const struct update *outer = walker->atomic;
  walker->analysis->synchronises = true;
  static const struct update misspelt; /* which has an error already */
  walker->atomic = match_atomic(statement) ? match_atomic(statement) : &misspelt;
  walk(walker, statement);
  walker->atomic = outer;
}

static void walk_directive(struct walker *walker, const struct node *node) {
  const struct pragma *pragma = node->pragma;
  struct walker outer = *walker;
  LIST(struct binding *) hidden = {0};
  private_list privates = named_privates(pragma);
  walk_clauses(walker, node);
  EACH (own, privates) {
    struct binding *before = map_get(&walker->frame->bindings, own->variable);
    *APPEND(hidden) = before;
    if (own->variable && (!before || own->count)) bind_private(walker, own);
  }
  walker->in_final |= pragma_kind(pragma) == DIRECTIVE_FINAL && !walker->in_inner_scan;
  walker->in_inner_scan |= pragma_kind(pragma) == DIRECTIVE_SCAN;
  if (pragma_kind(pragma) == DIRECTIVE_ATOMIC)
    walk_atomically(walker, governed(pragma));
  else
    walk(walker, governed(pragma));
  for (size_t i = hidden.count; i-- > 0;)
    if (privates.items[i].variable)
      map_put(&walker->frame->bindings, privates.items[i].variable, hidden.items[i]);
  walker->in_final = outer.in_final;
  walker->in_inner_scan = outer.in_inner_scan;
}

static void walk_return(struct walker *walker, const struct node *node) {
  struct frame *frame = walker->frame;
  const struct node *result = child(node, 0);
  struct value value = walk(walker, result);
  if (!frame->result) frame->result = new_location(walker->locations);
  if (result) store_location(walker->locations, frame->result, value.location, result->type);
  if (!frame->returned) frame->returned = new_atom(walker->terms, ATOM_MERGE, 0);
  add_incoming(frame->returned, value.term, walker->position);
  frame->returned->address = value;
  for (const struct jump_target *target = walker->jump_target; target; target = target->outer)
    if (target->scope->kind == SCOPE_LOOP) frame->returned->loop = target->scope;
  walk_jump(walker, node);
}

static void walk_parts(struct walker *walker, const struct node *node) {
  EACH_CHILD (part, node) walk(walker, part);
}

static void walk_statement(struct walker *walker, const struct node *node) {
  switch (node->kind) {
  case NODE_DECLARE: walk_declaration(walker, node); break;
  case NODE_IF: walk_branch(walker, node); break;
  case NODE_FOR:
  case NODE_WHILE:
  case NODE_DO: walk_loop(walker, node); break;
  case NODE_BOUNDS: walk_bounds(walker, node); break;
  case NODE_PARALLEL: walk_parallel(walker, node); break;
  case NODE_SWITCH: walk_switch(walker, node); break;
  case NODE_CASE: walk_case(walker, node); break;
  case NODE_RETURN: walk_return(walker, node); break;
  case NODE_GOTO:
    record(walker, (struct access){.kind = ACCESS_TRAP, .node = node});
    walk_jump(walker, node);
    break;
  case NODE_BREAK:
  case NODE_CONTINUE: walk_jump(walker, node); break;
  case NODE_DIRECTIVE: walk_directive(walker, node); break;
  case NODE_ATOMICALLY: walk_atomically(walker, child(node, 0)); break;
  case NODE_OTHER:
    walker->analysis->may_lock = true;
    walk_expression(walker, node);
    break;
  default: walk_parts(walker, node);
  }
}

/* In device code, only the statements of a team are. */
static bool is_asked_about(const struct walker *walker, const struct node *node) {
  if (walker->is_before || node->kind == NODE_VARIABLE || node->kind == NODE_CONSTANT) return false;
  return !walker->on_device ||
         (walker->kernel && walker->kernel->nest->grouped && !walker->frame->function);
}

struct value walk(struct walker *walker, const struct node *node) {
  if (!node) return (struct value){0};
  struct visit visit = {.first_access = walker->analysis->accesses.count,
                        .in_function = walker->frame->function != NULL};
  walker->work++;
  if (!node->type)
    walk_statement(walker, node);
  else
    visit.value = node->is_lvalue ? walk_lvalue(walker, node) : walk_expression(walker, node);
  if (!is_asked_about(walker, node)) return visit.value;
  visit.end_access = walker->analysis->accesses.count;
  void **kept = map_place2(&walker->visits, node, NULL);
  if (!*kept) *kept = NEW(struct visit);
  *(struct visit *)*kept = visit;
  return visit.value;
}
