/* Serial loops that do nothing but repeat short `omp for` loops:
 *
 *   for (j = ...) for (k = ...) {
 *     #pragma omp for
 *     for (i = ...) line[i] = ...;
 *     #pragma omp for
 *     for (i = ...) out[i][j][k] = line[i - 1] + line[i + 1];
 *   }
 *
 * Each launch would cost far more than its work. So the outer loops become the kernel, if they are
 * plainly independent. If not, the inner loops are kernels as usual. */
#include "analysis/liveness.h"
#include "constructs.h"

enum { MOST_SHORT_TRIPS = 1024 };

static bool is_plain_for(const struct line *line) {
  if (line->kind != LINE_OPENMP || !line->openmp || line->openmp->constructs != OMP_SET(OMP_FOR))
    return false;
  EACH (clause, line->openmp->clauses)
    if (clause->kind != OMP_NOWAIT) return false;
  return true;
}

/* The bound is seldom a constant, but an array that the index walks has a known length. */
static bool is_short(const struct node *statement) {
  struct loop loop;
  bool is_bounded = false;
  if (!read_loop(statement, &loop, NULL)) return false;
  EACH_NODE (node, child(statement, LOOP_BODY)) {
    if (is_loop(node) || node->kind == NODE_DIRECTIVE ||
        (node->kind == NODE_CALL && !calls_library(node)))
      return false;
    if (node->kind != NODE_ELEMENT || named_variable(child(node, 1)) != loop.index) continue;
    const struct type *array = step_back(node)->type;
    is_bounded |=
        is_array(array) && array->size && array->size <= MOST_SHORT_TRIPS * node->type->size;
  }
  return is_bounded;
}

static bool is_short_for(const struct unit *unit, const struct node *statement) {
  line_list lines = pragmas_before(&unit->source, offset_of(statement));
  return statement->kind == NODE_FOR && lines.count == 1 && is_plain_for(lines.items[0]) &&
         is_short(statement);
}

size_t loops_round_short_ones(const struct unit *unit, const struct node *node) {
  if (node->kind != NODE_FOR || pragmas_before(&unit->source, offset_of(node)).count) return 0;
  const struct node *body = only_statement(child(node, LOOP_BODY));
  size_t inner = loops_round_short_ones(unit, body);
  if (inner) return inner + 1;
  if (body->kind != NODE_BLOCK) return is_short_for(unit, body);
  EACH_CHILD (part, body)
    if (!is_short_for(unit, part)) return 0;
  return body->children.count > 0;
}

/* A bit for each subscript that is just the index. */
static unsigned places_of(const struct variable *index, const struct node *mention) {
  unsigned places = 0;
  for (const struct node *part = full_lvalue(mention); part; part = step_back(part))
    places = 2 * places + (part->kind == NODE_ELEMENT && named_variable(child(part, 1)) == index);
  return places;
}

/* Then each iteration keeps to its own part. */
static bool is_divided(const struct construct *loop, const struct variable *array) {
  node_list mentions = mentions_in(array, loop->range);
  EACH (outer, loop->nest.loops) {
    unsigned common = ~0U;
    EACH (mention, mentions) common &= places_of(outer->index, *mention);
    if (!common) return false;
  }
  return true;
}

/* Only the launching thread runs the loops, so no other may need its variables' last values. A
 * shared work array becomes private, and gets what the last iteration leaves. */
void plan_short_loops(struct construct *loop) {
  variable_list variables = variables_from_outside(loop->statement, loop->range);
  EACH (each, variables) {
    const struct variable *variable = *each;
    if (!is_changed_in(variable, loop->range)) continue;
    if (is_scalar(variable->type)) {
      if (!is_local(variable) || !is_threads_own(loop, variable) || variable->is_address_taken ||
          read_after(&loop->nest, variable, true))
        obstruct(loop, loop->range.begin, "it changes '%s'", variable->name);
    } else if (is_threads_own(loop, variable)) {
      obstruct(loop, loop->range.begin, "each thread has its own '%s'", variable->name);
    } else if (stays_in_what_it_fills(loop, variable)) {
      text_add(&loop->plan.clauses, " private(%s)", variable->name);
    } else if (!is_divided(loop, variable)) {
      obstruct(loop, loop->range.begin, "its iterations may share '%s'", variable->name);
    }
  }
  EACH_NODE (node, loop->statement)
    if (node->kind == NODE_VARIABLE &&
        (is_pointer(full_lvalue(node)->type) || pointers_to(full_lvalue(node)) ||
         takes_address(use_of(node))))
      obstruct(loop, offset_of(node), "it uses a pointer");
  text_add(&loop->plan.clauses, " independent");
}
