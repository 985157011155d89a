/* The conditions that hold at a point of the code. */
#include "conditions.h"

#include "scopes.h"

bool has_labels_or_cases(const struct nest *nest) {
  bool has = find_kind(nest->body, NODE_LABEL) || find_kind(nest->body, NODE_SWITCH);
  EACH (function, nest->callees.visible)
    has |= find_kind((*function)->body, NODE_LABEL) || find_kind((*function)->body, NODE_SWITCH);
  return has;
}

static bool is_plain_branch(const struct scope *scope) {
  return scope && scope->kind == SCOPE_BRANCH && scope->tested && !has_entry(scope->node) &&
         (scope->node->kind == NODE_IF || scope->node->kind == NODE_CHOICE ||
          scope->node->kind == NODE_BINARY);
}

condition_list conditions_at(const struct position *position, bool may_jump_in) {
  condition_list found = {0};
  for (const struct scope *scope = position->scope; scope; scope = scope->outer)
    if (is_plain_branch(scope)) *APPEND(found) = (struct condition){scope->tested, scope->holds};
  for (const struct scope *skip = position->skipped; skip && !may_jump_in; skip = skip->outer) {
    const struct scope *branch = skip->jump->scope;
    if (!skip->may_be_passed && is_plain_branch(branch) &&
        is_within(position->scope, branch->outer))
      *APPEND(found) = (struct condition){branch->tested, !branch->holds};
  }
  return found;
}
