/* Builds the control-flow graph of a function. */
#include "liveness.h"

struct exits {
  struct point *broken, *continued, *switched;
  bool *has_default;
  size_t break_cleanups, continue_cleanups; /* those that stay in scope */
};

struct builder {
  const struct unit *unit;
  struct liveness *graph;
  struct point *at;
  struct exits exits;
  struct map labels;
  node_list cleanups; /* declarations that are in scope */
  LIST(struct point *) computed_jumps, all_labels;
};

static void link(struct point *from, struct point *to) {
  if (to) *APPEND(from->next) = to;
}

static void go_on(struct builder *builder, struct point *to) {
  link(builder->at, to);
  builder->at = to;
}

static void add_point(struct builder *builder, int kind, const struct node *node,
                      const struct variable *variable) {
  struct point *point = NEW(struct point);
  *point = (struct point){.kind = kind, .node = node, .variable = variable};
  go_on(builder, point);
}

static void run_cleanups(struct builder *builder, size_t kept) {
  for (size_t i = builder->cleanups.count; i-- > kept;)
    add_point(builder, POINT_CLEANUP, builder->cleanups.items[i],
              builder->cleanups.items[i]->variable);
}

static void jump(struct builder *builder, struct point *to, size_t kept_cleanups) {
  run_cleanups(builder, kept_cleanups);
  link(builder->at, to);
  builder->at = NEW(struct point);
}

static struct point *label_point(struct builder *builder, const struct label *label) {
  void **point = map_place2(&builder->labels, label, NULL);
  if (!*point) *point = *APPEND(builder->all_labels) = NEW(struct point);
  return *point;
}

static void add(struct builder *builder, const struct node *node);

static void add_branches(struct builder *builder, const struct node *node) {
  add(builder, child(node, 0));
  struct point *tested = builder->at, *end = NEW(struct point);
  for (size_t side = 1; side <= 2; side++) {
    builder->at = tested;
    add(builder, node->kind == NODE_BINARY && side == 2 ? NULL : child(node, side));
    link(builder->at, end);
  }
  builder->at = end;
}

static void add_loop(struct builder *builder, const struct node *node) {
  struct point *head = NEW(struct point), *body = NEW(struct point);
  struct exits outer = builder->exits, *exits = &builder->exits;
  const struct node *condition = child(node, LOOP_CONDITION);
  size_t cleanups = builder->cleanups.count;
  add(builder, child(node, LOOP_START));
  exits->broken = NEW(struct point);
  exits->continued = NEW(struct point);
  exits->break_cleanups = exits->continue_cleanups = builder->cleanups.count;
  *map_place2(&builder->graph->loops, node, (void *)LOOP_START) = exits->broken;
  *map_place2(&builder->graph->loops, node, (void *)LOOP_STEP) = exits->continued;
  *map_place2(&builder->graph->loops, node, (void *)LOOP_BODY) = body;
  link(builder->at, node->kind == NODE_DO ? body : head);
  builder->at = head;
  add(builder, condition);
  if (condition && (!is_integer_constant(condition) || !condition->integer))
    link(builder->at, exits->broken);
  if (!has_value(condition, 0)) link(builder->at, body);
  builder->at = body;
  add(builder, child(node, LOOP_BODY));
  go_on(builder, exits->continued);
  add(builder, child(node, LOOP_STEP));
  link(builder->at, head);
  builder->at = exits->broken;
  builder->exits = outer;
  run_cleanups(builder, cleanups);
  builder->cleanups.count = cleanups;
}

static void add_switch(struct builder *builder, const struct node *node) {
  struct exits outer = builder->exits, *exits = &builder->exits;
  bool has_default = false;
  add(builder, child(node, 0));
  exits->switched = builder->at;
  exits->broken = NEW(struct point);
  exits->has_default = &has_default;
  exits->break_cleanups = builder->cleanups.count;
  builder->at = NEW(struct point);
  add(builder, child(node, 1));
  if (!has_default) link(exits->switched, exits->broken);
  go_on(builder, exits->broken);
  builder->exits = outer;
}

static void add_case(struct builder *builder, const struct node *node) {
  go_on(builder, NEW(struct point));
  if (builder->exits.switched) {
    link(builder->exits.switched, builder->at);
    *builder->exits.has_default |= !child(node, 0);
  }
  add(builder, child(node, 2));
}

/* Naming a variable in `private` does not read it. A read after that loop is the loop's own error.
 */
static void add_directive(struct builder *builder, const struct node *node) {
  private_list privates = named_privates(node->pragma);
  for (size_t slot = 1; slot < node->children.count; slot++) {
    bool is_hidden = false;
    EACH (own, privates) is_hidden |= own->named == bare(child(node, slot));
    if (!is_hidden)
      EACH_CHILD (part, child(node, slot)) add(builder, part);
    if (!is_hidden && named_variable(child(node, slot)))
      add_point(builder, POINT_USE, child(node, slot), named_variable(child(node, slot)));
  }
  EACH (own, privates)
    if (own->variable && !own->count) add_point(builder, POINT_NEW, node, own->variable);
  add_point(builder, POINT_NODE, node, NULL);
  add(builder, child(node, 0));
}

static void add_jump(struct builder *builder, const struct node *node) {
  const struct exits *exits = &builder->exits;
  EACH_CHILD (part, node) add(builder, part);
  if (node->kind == NODE_GOTO && !node->label) *APPEND(builder->computed_jumps) = builder->at;
  if (node->kind == NODE_BREAK)
    jump(builder, exits->broken, exits->break_cleanups);
  else if (node->kind == NODE_CONTINUE)
    jump(builder, exits->continued, exits->continue_cleanups);
  else
    jump(builder, node->kind == NODE_GOTO && node->label ? label_point(builder, node->label) : NULL,
         0);
}

static void add_plain(struct builder *builder, const struct node *node) {
  size_t cleanups = builder->cleanups.count;
  if (node->kind == NODE_DECLARE && is_local(node->variable))
    add_point(builder, POINT_NEW, node, node->variable);
  EACH_CHILD (part, node) add(builder, part);
  if (node->kind == NODE_DECLARE && node->variable->has_cleanup)
    *APPEND(builder->cleanups) = (struct node *)node;
  if (node->kind == NODE_BLOCK || node->kind == NODE_SEQUENCE) {
    run_cleanups(builder, cleanups);
    builder->cleanups.count = cleanups;
  }
  bool uses = node->kind == NODE_LOAD || is_store(node) || node->kind == NODE_ADDRESS;
  if (uses || node->kind == NODE_CALL || node->kind == NODE_DECLARE || node->kind == NODE_ATOMIC)
    add_point(builder, uses ? POINT_USE : POINT_NODE, node,
              uses ? storage_of(child(node, 0)) : NULL);
  if (node->kind == NODE_CALL && call_kind(node) <= CALL_FOREIGN)
    *APPEND(builder->graph->calls) = builder->at;
  if (node->kind == NODE_CALL && node->function && node->function->returns_twice)
    *APPEND(builder->graph->landings) = builder->at;
}

static void add(struct builder *builder, const struct node *node) {
  if (!node || node->is_dead) return;
  const struct options *options = &builder->unit->options;
  if (!node->type && (options->openmp || options->openmp_simd) &&
      pragmas_before(&builder->unit->source, offset_of(node)).count)
    add_point(builder, POINT_CLAUSES, node, NULL);
  bool branches = node->kind == NODE_IF || node->kind == NODE_CHOICE ||
                  (node->kind == NODE_BINARY && is_logical(node->op));
  switch (node->kind) {
  case NODE_FOR:
  case NODE_WHILE:
  case NODE_DO: add_loop(builder, node); break;
  case NODE_SWITCH: add_switch(builder, node); break;
  case NODE_CASE: add_case(builder, node); break;
  case NODE_DIRECTIVE: add_directive(builder, node); break;
  case NODE_GOTO:
  case NODE_BREAK:
  case NODE_CONTINUE:
  case NODE_RETURN: add_jump(builder, node); break;
  case NODE_LABEL:
    go_on(builder, label_point(builder, node->label));
    add(builder, child(node, 0));
    break;
  default: (branches && live_child(node, 0) ? add_branches : add_plain)(builder, node);
  }
  if (node->kind == NODE_CALL && node->function && node->function->never_returns)
    builder->at = NEW(struct point);
}

struct liveness *flow_of(const struct unit *unit, struct function *function) {
  if (function->liveness) return function->liveness;
  struct builder builder = {.unit = unit, .graph = NEW(struct liveness)};
  builder.at = builder.graph->entry = NEW(struct point);
  add(&builder, function->body);
  EACH (from, builder.computed_jumps)
    EACH (to, builder.all_labels) link(*from, *to);
  return function->liveness = builder.graph;
}
