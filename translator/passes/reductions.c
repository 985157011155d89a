/* See reductions.h. */
#include "reductions.h"

#include "language/openmp.h"

#include <string.h>

static bool names(const struct omp_clause *clause, const struct variable *variable) {
  EACH (item, clause->items)
    if (strcmp(item->variable, variable->name) == 0) return true;
  return false;
}

bool is_declared_reduction(const struct unit *unit, const struct node *loop,
                           const struct variable *variable) {
  line_list lines = variable ? pragmas_before(&unit->source, offset_of(loop)) : (line_list){0};
  EACH (line, lines)
    if ((*line)->openmp)
      EACH (clause, (*line)->openmp->clauses)
        if (clause->kind == OMP_REDUCTION && names(clause, variable)) return true;
  return false;
}

bool is_declared_sum(const struct unit *unit, const struct node *loop,
                     const struct variable *variable) {
  long others = 0;
  if (!is_real(variable->type) || is_bool(variable->type) || variable->is_address_taken ||
      variable->is_static || !is_declared_reduction(unit, loop, variable))
    return false;
  EACH_NODE (node, loop) {
    others += node->kind == NODE_VARIABLE && node->variable == variable;
    if (!is_store(node) || named_variable(child(node, 0)) != variable) continue;
    const struct update *update = match_update(node);
    if (!is_discarded(node) || !has_op(update, REDUCE_ADD) ||
        (is_integer(variable->type) && !native_atomic(update)))
      return false;
    others -= (long)update->mentions.count;
  }
  return !others;
}
