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
         !item_naming(target, OMP_LASTPRIVATE, variable) &&
         !item_naming(target, OMP_LINEAR, variable) && !is_mapped_by_default(target, variable);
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
  const struct node *statement = only_statement(construct->statement);
  if (shares_loop(construct) || !clause_of(construct, OMP_NUM_TEAMS)) return false;
  bool is_block = statement->kind == NODE_BLOCK;
  for (const struct node *part = is_block ? live_child_from(statement, 0) : statement; part;
       part = is_block ? live_child_from(statement, part->slot + 1) : NULL) {
    line_list lines = pragmas_before(&construct->unit->source, offset_of(part));
    bool is_shared = false;
    EACH (line, lines)
      is_shared |= has_construct(*line, OMP_SET(OMP_DISTRIBUTE) | OMP_SET(OMP_LOOP));
    if (!is_shared && (part->kind != NODE_DECLARATIONS || find_kind(part, NODE_CALL))) return true;
  }
  return false;
}

/* That would make a static variable the device's own, in place of a copy. */
static bool may_be_declared_target(const struct construct *target,
                                   const struct variable *variable) {
  EACH (line, target->unit->source.lines)
    if (variable->is_static && line->kind == LINE_OPENMP &&
        has_construct(line, OMP_SET(OMP_DECLARE_TARGET)))
      return !is_index(&target->nest, variable);
  return false;
}

const char *offload_variables(struct construct *construct) {
  struct text copies = {0};
  variable_list variables = variables_from_outside(construct->statement, construct->range);
  /* The plan of a loop, or the region that is left, sees to the clauses. */
  bool has_more = construct->names & ~OMP_OFFLOADS;
  if (has_unclear_default(construct) || depends_on_teams(construct)) return NULL;
  EACH (each, variables) {
    const struct variable *variable = *each;
    bool is_private = item_naming(construct, OMP_PRIVATE, variable);
    bool is_first = item_naming(construct, OMP_FIRSTPRIVATE, variable);
    if (!has_more && item_naming(construct, OMP_REDUCTION, variable) &&
        !only_accumulates(construct, variable))
      return NULL;
    if (!is_changed_in(variable, construct->range) || (has_more && (is_private || is_first)))
      continue;
    bool is_implied = is_named(construct, OMP_TARGET) && is_copied_by_target(construct, variable);
    if (is_implied && !is_private && !is_first && may_be_declared_target(construct, variable))
      return NULL;
    if (is_private || is_first || is_implied)
      text_add(&copies, "%s", is_private ? fresh_copy(variable) : filled_copy(variable));
  }
  return text_string(&copies);
}

const char *host_region(const struct construct *construct) {
  struct text text = {0};
  const struct omp_directive *directive = construct->directive;
  if (!is_named(construct, OMP_PARALLEL)) return "";
  text_add(&text, "#pragma omp parallel");
  EACH (clause, directive->clauses) {
    bool is_last = clause == &directive->clauses.items[directive->clauses.count - 1];
    bool is_the_targets = clause->kind == OMP_IF && clause->modifiers.count &&
                          strcmp(span_text(construct, clause->modifiers.items[0]), "target") == 0;
    bool stays = (clause->kind >= OMP_PRIVATE && clause->kind <= OMP_NUM_THREADS &&
                  clause->kind != OMP_DEFAULT && !is_the_targets);
    struct span span = {clause->token, is_last ? directive->token_count : clause[1].token};
    span.end -= strcmp(directive->tokens[span.end - 1], ",") == 0;
    if (stays) text_add(&text, " %s", span_text(construct, span));
  }
  return format("%s\n", text.data);
}
