/* Splits the code that a group of threads runs together into steps.
 *
 * Each thread holds a copy of the body's plain variables. A statement that changes only those runs
 * in every thread. Any other runs in the first, which then broadcasts the variables that it set.
 * Arrays, and whatever is reached by address, live in scratch. Only code with an inner loop, a
 * barrier or a jump is broken up. */
#include "passes.h"

#include <kpar/grid.h>

enum { MOST_COPIED_BYTES = 256 }; /* of a struct that every thread holds */

struct group {
  struct kernel *kernel;
  const struct nest *nest;
  struct map *bits;     /* by variable in scratch, for the whole kernel */
  struct map copies;    /* variables that each thread holds */
  struct map in_memory; /* variables that cannot be copies */
};

/* Variables. */

static void find_shared_variables(struct group *group, const struct node *node,
                                  bool in_inner_loop) {
  if (node->kind == NODE_VARIABLE) {
    const struct node *use = use_of(node);
    if (takes_address(use) || (in_inner_loop && use->kind != NODE_LOAD))
      set_add(&group->in_memory, node->variable);
  }
  EACH_CHILD (part, node)
    find_shared_variables(group, part, in_inner_loop || node->kind == NODE_PARALLEL);
}

static void share(struct group *group, const struct variable *variable) {
  uintptr_t bit = (uintptr_t)1 << smaller(group->bits->count + 1, 63);
  uintptr_t owner = group->nest->outer ? KPAR_PER_THREAD : KPAR_PER_TEAM;
  map_put(group->bits, variable, (void *)bit);
  map_put(&group->kernel->owners, variable, (void *)(owner + 1));
}

static void choose_home(struct group *group, const struct variable *variable) {
  const struct type *type = variable->type;
  if (variable->is_generated ||
      (!is_array(type) && type->size <= MOST_COPIED_BYTES && !type->is_volatile &&
       !map_get(&group->kernel->code.sections, variable) && !map_get(&group->in_memory, variable)))
    set_add(&group->copies, variable);
  else
    share(group, variable);
}

static memory_set bits_of(const struct group *group, const struct location *location) {
  location = find_location(location);
  memory_set set = location->outside ? OUTSIDE_MEMORY : 0;
  EACH (owner, location->owners) set |= (uintptr_t)map_get(group->bits, *owner);
  return set;
}

/* Whether a pointer to it outlasts the expression, so that other threads may get one. */
static bool is_literal_kept(const struct group *group, const struct variable *literal) {
  EACH (location, group->kernel->analysis->locations.all) {
    const struct location *target = (*location)->merged ? NULL : pointee_of(*location);
    if (target && ((*location)->outside || (*location)->owners.count))
      EACH (owner, target->owners)
        if (*owner == literal) return true;
  }
  return false;
}

/* Steps. */

static struct node *add_step(struct node *parent, struct node *statement) {
  struct node *step = add_child(parent, wrap(NODE_STEP, NULL, statement));
  step->step = NEW(struct step);
  return step;
}

static void place_literals(struct group *group, const struct node *code, struct node *parent) {
  EACH_NODE (node, code) {
    if (node->kind != NODE_LITERAL || map_get(group->bits, node->variable) ||
        !is_literal_kept(group, node->variable))
      continue;
    share(group, node->variable);
    add_step(parent, declaration(node->variable, NULL, node->range));
  }
}

static memory_set bits_behind(const struct group *group, struct location *location) {
  location_list found = {0};
  struct map seen = {0};
  memory_set set = 0;
  *APPEND(found) = find_location(location)->content;
  for (size_t i = 0; i < found.count; i++) {
    location = find_location(found.items[i]);
    if (!location || !set_add(&seen, location)) continue;
    if (!location->is_content) set |= bits_of(group, location);
    *APPEND(found) = location->content;
    *APPEND(found) = location->target;
    EACH (part, location->parts) *APPEND(found) = part->location;
  }
  return set;
}

/* A function of another file may follow the pointers in what it gets, and write there even if that
 * is const. */
static void note_access(const struct group *group, const struct access *access,
                        struct effects *effects) {
  if (!(access->kind & KPAR_USED)) return;
  memory_set own = bits_of(group, access->address.location);
  memory_set behind = access->is_unseen ? bits_behind(group, access->address.location) : 0;
  const struct function *function = access->node->kind == NODE_CALL ? access->node->function : NULL;
  if (access->kind & ACCESS_READ) effects->reads |= own | behind;
  if (access->kind & ACCESS_WRITE) effects->writes |= own;
  if (!function || !function->is_declared_pure) effects->writes |= behind;
}

/* Returns whether it has an effect beyond memory. The analysis knows a list only by its items. */
static bool note_accesses(const struct group *group, const struct node *code,
                          struct effects *effects) {
  struct accesses accesses = accesses_in(group->kernel->analysis, code);
  bool happens = false;
  if (code->kind == NODE_LIST)
    EACH_CHILD (item, code) happens |= note_accesses(group, child(item, 0), effects);
  EACH (access, accesses) {
    note_access(group, *access, effects);
    happens |= ((*access)->kind & (ACCESS_OUTPUT | ACCESS_STOP)) != 0;
  }
  return happens;
}

/* Returns whether one thread alone may run it. */
static bool note_memory(const struct group *group, const struct node *code,
                        struct effects *effects) {
  bool happens = note_accesses(group, code, effects);
  EACH_NODE (node, code)
    if (node->kind == NODE_LITERAL)
      effects->writes |= (uintptr_t)map_get(group->bits, node->variable);
  return happens || effects->writes;
}

static void note_change(struct step *step, struct variable *variable) {
  EACH (known, step->changes)
    if (*known == variable) return;
  *APPEND(step->changes) = variable;
}

static void note_effects(const struct group *group, const struct node *code, struct step *step) {
  if (!code) return;
  step->once |= note_memory(group, code, &step->effects);
  EACH_NODE (node, code) {
    if (node->kind != NODE_VARIABLE) continue;
    const struct target *target = node->variable->partial;
    /* Each thread has its own partial result, and only one of them may add this. */
    if (target && !has_location(target->op))
      step->once = true;
    else if (target || (map_get(&group->copies, node->variable) && use_of(node)->kind != NODE_LOAD))
      note_change(step, node->variable);
  }
}

/* Whether every thread may evaluate it, without a barrier. */
static bool is_plain(const struct group *group, const struct node *code) {
  struct step probe = {0};
  note_effects(group, code, &probe);
  return !probe.once && !probe.effects.reads;
}

static void reserve_broadcast(const struct group *group, const struct step *step) {
  size_t bytes = 0;
  EACH (variable, step->changes) bytes += round_up((*variable)->type->size, 16);
  if (step->once)
    group->kernel->exchange_bytes =
        larger(group->kernel->exchange_bytes, round_up(bytes, KPAR_WARP) / KPAR_WARP);
}

static void add_whole(struct group *group, struct node *statement, struct node *parent) {
  place_literals(group, statement, parent);
  struct step *step = add_step(parent, statement)->step;
  note_effects(group, statement, step);
  reserve_broadcast(group, step);
}

static void add_initialiser(struct group *group, struct variable *variable, struct node *value,
                            struct node *parent) {
  struct node *store = wrap(NODE_INITIALISE, NULL, value);
  store->variable = variable;
  struct step *step = add_step(parent, store)->step;
  note_effects(group, value, step);
  if (map_get(&group->copies, variable)) {
    note_change(step, variable);
  } else {
    step->once = true;
    step->effects.writes |= (uintptr_t)map_get(group->bits, variable);
  }
  reserve_broadcast(group, step);
}

/* For what all threads must evaluate. */
static void require_all(struct node *step, const struct node *at, const char *what) {
  if (step->step->once)
    ((struct node *)at)->gpu_problem =
        out_of_kernel(format("the threads of a team cannot all evaluate %s", what));
  step->step->once = false;
}

static void add_declaration(struct group *group, struct node *node, struct node *parent) {
  struct variable *variable = node->variable;
  struct node *value = child(node, 0);
  if (!is_local(variable)) return;
  place_literals(group, value, parent);
  choose_home(group, variable);
  struct node *step = add_step(parent, node);
  note_effects(group, child(node, 1), step->step);
  if (variable->is_extent) note_effects(group, value, step->step);
  require_all(step, node, "this size");
  if (variable->is_extent || !value) return;
  set_child(node, 0, NULL);
  add_initialiser(group, variable, value, parent);
}

/* An expression that has the same value in every thread, and needs no barrier. */
static struct node *decision(struct group *group, struct node *condition, const struct type *type,
                             struct node *parent) {
  place_literals(group, condition, parent);
  if (is_plain(group, condition)) return condition;
  struct variable *variable = new_variable("decision", type->plain, offset_of(condition));
  set_add(&group->copies, variable);
  add_step(parent, declaration(variable, NULL, condition->range));
  add_initialiser(group, variable, condition, parent);
  return load_of(name_of(variable, condition->range));
}

/* Control flow. */

static void split(struct group *group, struct node *node, struct node *parent);

static struct node *split_block(struct group *group, struct node *node) {
  struct node *block = new_node(NODE_BLOCK, NULL, node->range);
  split(group, node, block);
  return block;
}

static struct node *add_branch(struct node *parent, struct node *condition, struct node *taken) {
  struct node *branch = add_child(parent, wrap(NODE_IF, NULL, condition));
  add_child(branch, taken);
  return branch;
}

static void leave_unless(struct group *group, struct node *condition, struct node *parent) {
  const struct unit *unit = group->nest->unit;
  if (!condition) return;
  struct node *fails = wrap(NODE_UNARY, unit->types.int_type,
                            decision(group, condition, unit->types.bool_type, parent));
  fails->op = OP_NOT;
  add_branch(parent, fails, wrap(NODE_BLOCK, NULL, new_node(NODE_BREAK, NULL, condition->range)));
}

/* Where the header needs steps: for (again = 0;; again = 1) { if (again) step; test; body } */
static void split_loop(struct group *group, struct node *loop, struct node *parent) {
  const struct type *bool_type = group->nest->unit->types.bool_type;
  struct node *condition = child(loop, LOOP_CONDITION), *next = child(loop, LOOP_STEP),
              *body = child(loop, LOOP_BODY);
  struct node *block = add_child(parent, new_node(NODE_BLOCK, NULL, loop->range));
  if (child(loop, LOOP_START)) split(group, child(loop, LOOP_START), block);
  set_child(loop, LOOP_START, NULL);
  place_literals(group, condition, block);
  place_literals(group, next, block);
  if (loop->kind != NODE_DO && is_plain(group, condition) && is_plain(group, next)) {
    set_child(add_child(block, loop), LOOP_BODY, split_block(group, body));
    return;
  }
  struct variable *again = new_variable("again", bool_type, offset_of(loop));
  struct node *round = new_node(NODE_BLOCK, NULL, loop->range),
              *between = new_node(NODE_BLOCK, NULL, loop->range);
  add_step(block, declaration(again, integer_constant(bool_type, 0, loop->range), loop->range));
  struct node *endless = add_child(block, new_node(NODE_FOR, NULL, loop->range));
  set_child(endless, LOOP_STEP,
            assignment(name_of(again, loop->range), integer_constant(bool_type, 1, loop->range)));
  set_child(endless, LOOP_BODY, round);
  add_branch(round, load_of(name_of(again, loop->range)), between);
  if (next) split(group, next, between);
  leave_unless(group, condition, loop->kind == NODE_DO ? between : round);
  add_child(round, split_block(group, body));
}

static void split_group(struct kernel *kernel, struct map *bits, struct node *parallel);

static void add_inner_loop(struct group *group, struct node *node, struct node *parent) {
  struct step effects = {0};
  if (node->nest->grouped) split_group(group->kernel, group->bits, node);
  note_memory(group, node, &effects.effects);
  *add_step(parent, node)->step = effects;
}

static void add_bounds(struct group *group, struct node *node, struct node *parent) {
  struct node *step = add_step(parent, node);
  note_effects(group, node, step->step);
  require_all(step, node, "this loop's header");
}

static bool must_split(const struct node *node) {
  if (node->kind == NODE_DECLARE || node->kind == NODE_DECLARATIONS || has_crossing_jump(node))
    return true;
  EACH_NODE (inner, node)
    if (inner->kind == NODE_PARALLEL || inner->kind == NODE_BARRIER ||
        (inner->kind == NODE_DECLARE && inner->variable->scratch))
      return true;
  return false;
}

static void split_parts(struct group *group, const struct node *node, struct node *parent) {
  node_list parts = node->children;
  EACH (part, parts)
    if (*part) split(group, *part, parent);
}

static void split_choice(struct group *group, struct node *node, struct node *parent) {
  struct node *tested = child(node, 0);
  const struct type *type =
      node->kind == NODE_IF ? group->nest->unit->types.bool_type : tested->type;
  set_child(node, 0, decision(group, tested, type, parent));
  add_child(parent, node);
  for (size_t side = 1; side <= 2 && child(node, side); side++)
    set_child(node, side, split_block(group, child(node, side)));
}

static void split_labelled(struct group *group, struct node *node, struct node *parent) {
  size_t slot = node->kind == NODE_CASE ? 2 : 0;
  struct node *statement = child(node, slot);
  set_child(add_child(parent, node), slot, new_node(NODE_BLOCK, NULL, node->range));
  split(group, statement, parent);
}

static void split(struct group *group, struct node *node, struct node *parent) {
  bool is_body = node->range.begin == group->nest->body->range.begin && node->kind == NODE_BLOCK;
  if (node->kind == NODE_EVALUATE && has_crossing_jump(node))
    node->gpu_problem = out_of_kernel("the threads of a team cannot jump out of an expression");
  if (node->kind == NODE_BLOCK && !node->children.count) return;
  switch (node->kind == NODE_BOUNDS || is_body || must_split(node) ? node->kind : NODE_EVALUATE) {
  case NODE_DECLARATIONS: split_parts(group, node, parent); break;
  case NODE_DECLARE: add_declaration(group, node, parent); break;
  case NODE_BLOCK: split_parts(group, node, add_child(parent, copy_node(node))); break;
  case NODE_IF:
  case NODE_SWITCH: split_choice(group, node, parent); break;
  case NODE_FOR:
  case NODE_WHILE:
  case NODE_DO: split_loop(group, node, parent); break;
  case NODE_CASE:
  case NODE_LABEL: split_labelled(group, node, parent); break;
  case NODE_BOUNDS: add_bounds(group, node, parent); break;
  case NODE_PARALLEL: add_inner_loop(group, node, parent); break;
  case NODE_BARRIER:
  case NODE_BREAK:
  case NODE_CONTINUE:
  case NODE_GOTO: add_child(parent, node); break;
  default: add_whole(group, node, parent);
  }
}

static void split_group(struct kernel *kernel, struct map *bits, struct node *parallel) {
  struct group group = {.kernel = kernel, .nest = parallel->nest, .bits = bits};
  struct node *body = child(parallel, 0), *steps = copy_node(body);
  find_shared_variables(&group, body, false);
  split_parts(&group, body, steps);
  set_child(parallel, 0, steps);
}

void split_groups(struct unit *unit) {
  EACH (kernel, unit->kernels)
    if ((*kernel)->nest->grouped && has_device_code(unit, *kernel))
      split_group(*kernel, &(struct map){0}, (*kernel)->code.body);
}
