/* Replaces `target` and `teams` by a block. The plain build runs them on the host, in one team, so
 * all that is left of them is the copies that they make of variables. */
#include "constructs.h"

#include <string.h>

static bool is_mapped_by_default(const struct construct *target, const struct variable *variable) {
  const char *category = is_pointer(variable->type) ? "pointer" : "scalar";
  EACH (clause, target->directive->clauses) {
    if (strcmp(clause->name, "defaultmap") != 0 || !clause->values.count) continue;
    const char *text = span_text(target, clause->values.items[0]);
    if (!strchr(text, ':') || strstr(text, category) || strstr(text, ": all"))
      return !strstr(text, "firstprivate") && !strstr(text, "default");
  }
  return false;
}

/* A section maps what a pointer points to, and not the pointer. */
static bool is_copied_by_target(const struct construct *target, const struct variable *variable) {
  const struct omp_item *mapped = item_naming(target, OMP_MAP, variable);
  return is_scalar(variable->type) && (!mapped || mapped->subscripts.count) &&
         !item_naming(target, OMP_REDUCTION, variable) &&
         !item_naming(target, OMP_LASTPRIVATE, variable) && !is_mapped_by_default(target, variable);
}

static bool only_accumulates(const struct construct *construct, const struct variable *variable) {
  node_list mentions = mentions_in(variable, construct->range);
  EACH (mention, mentions) {
    const struct update *update = update_of(full_lvalue(*mention));
    if (!update || !update->has_op) return false;
  }
  return true;
}

static bool has_unclear_default(const struct construct *construct) {
  EACH (clause, construct->directive->clauses)
    if (strcmp(clause->name, "defaultmap") == 0 && clause->values.count &&
        strstr(span_text(construct, clause->values.items[0]), "firstprivate") &&
        !strstr(span_text(construct, clause->values.items[0]), "scalar"))
      return true;
  return false;
}

/* Code beside the loops would run once for each team. */
static bool depends_on_teams(const struct construct *construct) {
  if (shares_loop(construct) || !is_named(construct, OMP_TEAMS)) return false;
  return clause_of(construct, OMP_NUM_TEAMS) &&
         only_statement(construct->statement)->kind != NODE_FOR;
}

const char *offload_variables(struct construct *construct) {
  struct text copies = {0};
  variable_list variables = variables_from_outside(construct->statement, construct->range);
  bool has_loop = shares_loop(construct); /* whose own plan sees to its clauses */
  if (has_unclear_default(construct) || depends_on_teams(construct)) return NULL;
  EACH (each, variables) {
    const struct variable *variable = *each;
    bool is_private = item_naming(construct, OMP_PRIVATE, variable);
    bool is_first = item_naming(construct, OMP_FIRSTPRIVATE, variable);
    if (!has_loop && item_naming(construct, OMP_REDUCTION, variable) &&
        !only_accumulates(construct, variable))
      return NULL;
    if (!is_changed_in(variable, construct->range) || (has_loop && (is_private || is_first)))
      continue;
    bool is_implied = is_named(construct, OMP_TARGET) && is_copied_by_target(construct, variable);
    /* `declare target` may have said otherwise, in any file. */
    if (is_implied && !is_private && !is_first && variable->is_static) return NULL;
    if (is_private || is_first || is_implied)
      text_add(&copies, "%s", is_private ? fresh_copy(variable) : filled_copy(variable));
  }
  return text_string(&copies);
}
