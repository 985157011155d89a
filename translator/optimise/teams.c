/* Fixes the size of a team whose inner loops all have constant lengths.
 *
 * Each thread then makes a known number of turns at each loop, as straight code. So nvcc can load
 * once what several turns use, and an array whose elements never change threads needs no shared
 * memory: each thread keeps its own in registers. */
#include "draft.h"

#include <kpar/grid.h>

enum {
  MOST_THREADS = 256,
  MOST_TURNS = 32,
  USUAL_TURNS = 4,
  MOST_UNROLLED_NODES = 6000,
  MOST_OWN_BYTES = 256,        /* of a thread's share of one array */
  MOST_WARP_SCRATCH = 8 << 10, /* several teams of one warp share a block */
  MOST_TRIPS = MOST_THREADS * MOST_TURNS
};

/* 0 unless it is constant, and small enough. */
static size_t trips_of(const struct nest *nest) {
  size_t trips = 1;
  EACH (loop, nest->loops) {
    if (loop->trips < 0 || loop->trips > MOST_TRIPS) return 0;
    trips *= (size_t)loop->trips;
    if (trips > MOST_TRIPS) return 0;
  }
  return trips;
}

static size_t turns_of(const struct nest *nest, size_t size) {
  return round_up(trips_of(nest), size) / size;
}

static bool is_inner_loop(const struct node *node) {
  return node->kind == NODE_PARALLEL && node->nest->level;
}

static size_t most_trips_in(const struct node *code) {
  size_t most = 0;
  EACH_NODE (node, code) {
    if (!is_inner_loop(node)) continue;
    const struct nest *nest = node->nest;
    if (!trips_of(nest) || is_scan(nest) || nest->in_order || nest->grouped) return 0;
    most = larger(most, trips_of(nest));
  }
  return most;
}

/* Arrays. */

static const struct nest *nest_round(const struct node *node) {
  while (node->kind != NODE_PARALLEL) node = node->parent;
  return node->nest;
}

static bool is_index_of(const struct node *subscript, const struct loop *loop) {
  const struct variable *variable = subscript ? named_variable(bare(subscript)) : NULL;
  const struct node *parallel = subscript;
  if (!variable || !loop->first->is_constant) return false;
  while (parallel->kind != NODE_PARALLEL) parallel = parallel->parent;
  EACH_CHILD (home, child(parallel, 0))
    if (home->kind == NODE_DECLARE && home->variable == variable)
      return child(home, 0) && child(home, 0)->kind == NODE_INDEX && child(home, 0)->loop == loop;
  return false;
}

/* The lvalue `a[i][j]`, if a mention of `a` is subscripted by just the indices of its loops. */
static struct node *own_element(struct node *mention, const struct nest *model) {
  const struct nest *nest = nest_round(mention);
  if (!nest->level || nest->loops.count != model->loops.count) return NULL;
  EACH (loop, nest->loops) {
    const struct loop *like = &model->loops.items[loop - nest->loops.items];
    struct node *element = mention->parent->parent;
    if (mention->parent->kind != NODE_DECAY || element->kind != NODE_ELEMENT ||
        !is_index_of(child(element, 1), loop) || loop->trips != like->trips ||
        loop->step != like->step || loop->first->integer != like->first->integer)
      return NULL;
    mention = element;
  }
  bool is_used = mention->parent->kind == NODE_LOAD || is_store(mention->parent);
  return is_used && is_real(mention->type) ? mention : NULL;
}

/* None unless all its mentions are such. */
static node_list own_elements(const struct node *code, const struct node *home) {
  node_list elements = {0};
  EACH_NODE (node, code) {
    if (node == home || (node->kind != NODE_VARIABLE && node->kind != NODE_INITIALISE) ||
        node->variable != home->variable)
      continue;
    struct node *element = own_element(node, nest_round(elements.count ? *elements.items : node));
    if (!element) return (node_list){0};
    *APPEND(elements) = element;
  }
  return elements;
}

static bool fits_registers(node_list elements, size_t size) {
  return elements.count &&
         turns_of(nest_round(*elements.items), size) * (*elements.items)->type->size <=
             MOST_OWN_BYTES;
}

static void keep_in_registers(struct node *home, node_list elements, size_t size) {
  const struct nest *nest = nest_round(*elements.items);
  const struct type *type = (*elements.items)->type->plain;
  struct variable *turn = generated_variable("kpar_at.turn", nest->unit->types.int_type);
  home->variable = new_variable(home->variable->name, array_of(type, turns_of(nest, size)),
                                home->variable->offset);
  EACH (each, elements) {
    set_child(*each, 0, wrap(NODE_DECAY, pointer_to(type), name_of(home->variable, home->range)));
    set_child(*each, 1, value_of(turn, home->range));
  }
}

/* The declarations of what lies in scratch. False unless that is all shared memory, and sure. */
static bool find_arrays(const struct kernel *kernel, const struct node *code, node_list *homes) {
  EACH (scratch, kernel->scratch)
    if (scratch->level != KPAR_LEVEL_SHARED || scratch->owner != KPAR_PER_TEAM) return false;
  EACH_NODE (node, code) {
    if (node->kind != NODE_DECLARE || !map_get(&kernel->code.storage, node->variable)) continue;
    if (child(node, 1) || node->variable->scratch) return false;
    *APPEND(*homes) = node;
  }
  return !kernel->code.sections.count && !kernel->code.originals.count;
}

/* One warp needs no block's barriers. A team that shares much memory needs threads to match. */
static size_t choose_size(const struct node *code, node_list homes, size_t trips) {
  size_t bytes = 0, size = KPAR_WARP, turns = MOST_TURNS;
  EACH (home, homes) {
    bytes += (*home)->variable->type->size;
    if (bytes > MOST_WARP_SCRATCH || !fits_registers(own_elements(code, *home), KPAR_WARP))
      turns = USUAL_TURNS;
  }
  while (size < MOST_THREADS && (trips > size * turns || bytes > MOST_WARP_SCRATCH)) size *= 2;
  return size;
}

static bool is_small_unrolled(const struct node *code, size_t size) {
  size_t nodes = 0;
  EACH_NODE (node, code) {
    if (!is_inner_loop(node)) continue;
    struct callees callees = {0};
    size_t own = count_nodes(node);
    add_callees(&callees, node);
    EACH (function, callees.visible) own += count_nodes((*function)->body);
    nodes += turns_of(node->nest, size) * own;
    if (turns_of(node->nest, size) > USUAL_TURNS && !node->nest->brief) return false;
  }
  return nodes <= MOST_UNROLLED_NODES;
}

struct schedule *fix_team(const struct kernel *kernel) {
  struct node *code = copy_tree(kernel->code.body, NULL, NULL);
  size_t trips = most_trips_in(code);
  node_list homes = {0};
  if (kernel->team_size || kernel->flags & KPAR_KERNEL_VECTOR || !kernel->nest->loops.count ||
      trips < 2UL * KPAR_WARP || !find_arrays(kernel, code, &homes))
    return NULL;
  size_t size = choose_size(code, homes, trips);
  if (!is_small_unrolled(code, size)) return NULL;
  EACH (home, homes) {
    node_list elements = own_elements(code, *home);
    if (fits_registers(elements, size)) keep_in_registers(*home, elements, size);
  }
  return new_schedule(kernel, code, KPAR_BY_TEAMS, (unsigned)size);
}
