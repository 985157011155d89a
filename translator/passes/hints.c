/* Gives each loop with hints those that the host compiler can take for it. */
#include "passes.h"
#include "reductions.h"

enum { MOST_UNROLLED = 1024 };

/* OpenMP takes few forms of loop, converts the bound to the index's type, and reads it once. */
static bool suits_openmp(const struct nest *nest) {
  const struct loop *loop = nest->loops.items;
  if (!loop || loop->outlives || loop->may_overrun || loop->relation == UNEQUAL ||
      loop->index->is_deduced || !same_type(loop->compared_as, loop->index->type) ||
      !is_pure(nest->unit, loop->bound) || child(loop->node, LOOP_CONDITION)->is_parenthesised ||
      has_crossing_jump(nest->body))
    return false;
  const struct node *step = expression_of(child(loop->node, LOOP_STEP));
  if (step->kind != NODE_UPDATE || step->is_parenthesised) return false;
  EACH_NODE (node, nest->body) {
    if (node->kind == NODE_DIRECTIVE || is_loop(node)) return false;
    /* A scalar from outside would need a clause. */
    if (node->kind == NODE_VARIABLE && use_of(node)->kind != NODE_LOAD &&
        !is_declared_sum(nest->unit, loop->node, node->variable) &&
        (node->variable == loop->index ||
         (!is_declared_in(nest, node->variable) && !is_array(node->type))))
      return false;
  }
  return true;
}

static bool is_parallel_loop(const struct node *loop) {
  for (const struct node *outer = loop->parent; outer; outer = outer->parent) {
    const struct nest *nest = outer->kind == NODE_DIRECTIVE ? outer->pragma->nest : NULL;
    if (!nest) continue;
    EACH (own, nest->loops)
      if (own->node == loop) return true;
    return false;
  }
  return false;
}

static bool changes_index(const struct nest *nest) {
  EACH (access, nest->analysis->accesses)
    if (is_write(*access) && is_index(nest, variable_at((*access)->address))) return true;
  return false;
}

static struct nest *nest_of_loop(struct unit *unit, const struct node *node) {
  struct nest *nest = NEW(struct nest);
  struct loop loop;
  *nest = (struct nest){.unit = unit,
                        .function = function_at(unit, offset_of(node)),
                        .range = node->range,
                        .body = node};
  if (read_loop(node, &loop, NULL)) {
    *APPEND(nest->loops) = loop;
    nest->body = child(node, LOOP_BODY);
  }
  add_callees(&nest->callees, nest->body);
  nest->analysis = analyse_nest(nest);
  if (changes_index(nest)) nest->loops.count = 0;
  return nest;
}

/* GCC refuses a hint on a loop without a condition, or beside another pragma. */
static bool takes_hints(const struct unit *unit, const struct node *loop) {
  line_list lines = pragmas_before(&unit->source, offset_of(loop));
  EACH (line, lines)
    if (!(*line)->dropped) return false;
  return child(loop, LOOP_CONDITION) && !is_parallel_loop(loop);
}

/* A loop with a guard has a second copy, for where that fails. */
static const char *guard_for(const struct nest *nest, const struct node *loop) {
  const char *guard = suits_lanes(nest) ? lane_guard(nest) : NULL;
  if (!guard || !*guard) return guard;
  EACH_IN_TEXT (node, loop)
    if (node->kind == NODE_DIRECTIVE && is_parallel(pragma_kind(node->pragma))) return NULL;
  return can_copy_text(nest->unit, loop) && !has_entry(loop) ? guard : NULL;
}

/* Clang takes any request for vectors as leave to reorder these. */
static bool has_ordered_sum(const struct nest *nest, const struct node *loop) {
  EACH_NODE (node, nest->body) {
    const struct variable *variable = is_store(node) ? named_variable(child(node, 0)) : NULL;
    if (variable && is_floating(variable->type) && !is_declared_in(nest, variable) &&
        !is_plain_store(match_update(node)) && !is_declared_reduction(nest->unit, loop, variable))
      return true;
  }
  return false;
}

void add_hint_sites(struct unit *unit) {
  EACH (loop, unit->hinted_loops) {
    if (!takes_hints(unit, *loop)) continue;
    struct hints hints = *(const struct hints *)map_get(&unit->hints, *loop);
    const struct nest *nest = nest_of_loop(unit, *loop);
    if (hints.unroll_count > MOST_UNROLLED) hints.unroll_count = MOST_UNROLLED;
    if (unit->clang_host && has_ordered_sum(nest, *loop))
      hints.independent = hints.vectorize = false;
    const char *guard = hints.independent ? guard_for(nest, *loop) : NULL;
    hints.independent = guard != NULL;
    hints.vectorize &= unit->clang_host || suits_openmp(nest);
    struct site *site = add_site(unit, SITE_HINTS, (*loop)->range);
    site->hints = hints;
    site->text = guard && *guard ? guard : NULL;
  }
}
