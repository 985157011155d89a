/* Searches a function's control flow for a read that no write precedes. */
#include "liveness.h"

#include "access.h"
#include "language/openmp.h"

typedef LIST(struct point *) point_list;

struct search {
  struct unit *unit;
  const struct nest *nest;
  struct liveness *graph;
  const struct variable *variable;
  bool count_addresses;
  const struct point *stop;
};

static enum mention mention_before(const struct search *search, const struct node *statement) {
  enum mention most = MENTION_NONE;
  line_list lines = pragmas_before(&search->unit->source, offset_of(statement));
  EACH (line, lines) {
    enum mention own = openmp_mention(*line, search->variable->name);
    if (own > most) most = own;
  }
  return most;
}

/* Whether an OpenMP construct round the node has a variable of its own, which is not the one that
 * the nest has. */
static bool is_in_copy(const struct search *search, const struct node *node) {
  const struct options *options = &search->unit->options;
  for (; node && (options->openmp || options->openmp_simd); node = node->parent)
    if (!node->type && !in_range(node->range, search->nest->range.begin) &&
        mention_before(search, node) == MENTION_PRIVATE)
      return true;
  return false;
}

enum event { PASSES, READS, ENDS };

static enum event event_at(const struct search *search, const struct point *point) {
  const struct node *node = point->node;
  if (point->kind == POINT_CLAUSES)
    return mention_before(search, node) == MENTION_READ ? READS : PASSES;
  if (point->variable != search->variable) return PASSES;
  if (point->kind != POINT_USE) return point->kind == POINT_NEW ? ENDS : READS;
  if (is_in_copy(search, node)) return PASSES;
  if (node->kind == NODE_ADDRESS)
    return !search->count_addresses || is_overwritten(search->unit, node) ? ENDS : READS;
  return node->kind == NODE_ASSIGN && child(node, 0)->kind == NODE_VARIABLE ? ENDS : READS;
}

static void reach(struct liveness *graph, point_list *reached, struct point *point) {
  if (!point || point->visit == graph->visit) return;
  point->visit = graph->visit;
  *APPEND(*reached) = point;
}

/* Remembers where the value is dead, or each of a function's loops would search all the code after
 * it. */
static const struct node *first_read(struct search search, struct point *start) {
  point_list reached = {0};
  bool remembers = search.count_addresses && !search.stop;
  search.graph->visit++;
  reach(search.graph, &reached, start);
  for (size_t i = 0; i < reached.count; i++) {
    const struct point *point = reached.items[i];
    if (point == search.stop || map_get2(&search.graph->dead, point, search.variable)) continue;
    enum event event = event_at(&search, point);
    if (event == READS) return point->node;
    if (event == PASSES)
      EACH (next, point->next) reach(search.graph, &reached, *next);
  }
  if (remembers)
    EACH (point, reached)
      if ((*point)->next.count > 1) set_add2(&search.graph->dead, *point, search.variable);
  return NULL;
}

static struct search search_in(const struct nest *nest, const struct variable *variable) {
  return (struct search){nest->unit, nest, flow_of(nest->unit, nest->function),
                         variable,   true, NULL};
}

static struct point *part_of_loop(const struct liveness *graph, const struct loop *loop,
                                  size_t part) {
  return map_get2(&graph->loops, loop->node, (void *)part);
}

const struct node *read_in_body(const struct nest *nest, const struct variable *variable) {
  struct search search = search_in(nest, variable);
  const struct loop *innermost = &nest->loops.items[nest->loops.count - 1];
  search.stop = part_of_loop(search.graph, innermost, LOOP_STEP);
  return first_read(search, part_of_loop(search.graph, innermost, LOOP_BODY));
}

bool is_always_set(const struct nest *nest, const struct variable *variable) {
  struct search search = search_in(nest, variable);
  const struct loop *innermost = &nest->loops.items[nest->loops.count - 1];
  const struct point *end = part_of_loop(search.graph, innermost, LOOP_STEP);
  point_list reached = {0};
  search.graph->visit++;
  reach(search.graph, &reached, part_of_loop(search.graph, innermost, LOOP_BODY));
  for (size_t i = 0; i < reached.count; i++) {
    const struct point *point = reached.items[i];
    if (point == end) return false;
    if (point->kind != POINT_USE || event_at(&search, point) != ENDS)
      EACH (next, point->next) reach(search.graph, &reached, *next);
  }
  return true;
}

/* Any call may come back to a setjmp. */
const struct node *read_after(const struct nest *nest, const struct variable *variable,
                              bool count_addresses) {
  if (!nest->loops.count) return NULL;
  struct search search = search_in(nest, variable);
  search.count_addresses = count_addresses;
  const struct node *read =
      first_read(search, part_of_loop(search.graph, nest->loops.items, LOOP_START));
  EACH (landing, search.graph->landings)
    if (!read && count_addresses) read = first_read(search, *landing);
  return read;
}

const struct node *read_on_entry(const struct nest *nest, const struct variable *variable) {
  struct search search = search_in(nest, variable);
  return first_read(search, search.graph->entry);
}

const struct node *read_from_elsewhere(const struct nest *nest, struct function *function,
                                       const struct variable *variable) {
  struct search search = {nest->unit, nest, flow_of(nest->unit, function), variable, true, NULL};
  const struct node *read = first_read(search, search.graph->entry);
  EACH (call, search.graph->calls)
    if (!read) read = first_read(search, *call);
  return read;
}

/* Adds all that can follow, without running the nest again. */
static void spread(struct liveness *graph, point_list *reached, const struct nest *nest) {
  for (size_t i = 0; i < reached->count; i++)
    if (reached->items[i]->node != nest->pragma->node)
      EACH (next, reached->items[i]->next) reach(graph, reached, *next);
}

const struct node *unwritten_read(const struct nest *nest, const struct map *reads,
                                  const struct map *writes) {
  if (!nest->loops.count) return NULL;
  struct liveness *graph = flow_of(nest->unit, nest->function);
  point_list after = {0}, written = {0};
  graph->visit++;
  reach(graph, &after, part_of_loop(graph, nest->loops.items, LOOP_START));
  spread(graph, &after, nest);
  graph->visit++;
  EACH (point, after)
    if (map_get(writes, (*point)->node)) reach(graph, &written, *point);
  spread(graph, &written, nest);
  EACH (point, after)
    if ((*point)->visit != graph->visit && map_get(reads, (*point)->node)) return (*point)->node;
  return NULL;
}
