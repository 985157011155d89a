/* A variable in a `private` clause that other code may read afterwards gets what the last iteration
 * leaves in it. The checks have refused the reads that they can see. */
#include "passes.h"

static bool is_private_there(const struct node *mention) {
  for (const struct node *outer = mention; outer; outer = outer->parent) {
    private_list privates =
        outer->kind == NODE_DIRECTIVE ? named_privates(outer->pragma) : (private_list){0};
    EACH (own, privates)
      if (own->variable == mention->variable) return true;
  }
  return false;
}

/* Old codes share their counters and temporaries, and each function sets them first. */
static bool is_read_first_elsewhere(const struct nest *nest, const struct variable *variable) {
  const struct function *latest = NULL;
  EACH (mention, variable->mentions) {
    const struct function *function = function_at(nest->unit, offset_of(*mention));
    if (function == nest->function || function == latest || (*mention)->first_word) continue;
    if (use_of(*mention)->kind != NODE_ASSIGN) return true;
    latest = function;
  }
  return false;
}

static bool may_be_read_later(const struct nest *nest, const struct private_variable *own) {
  const struct variable *variable = own->variable;
  if (own->count) return true;
  if (variable->is_register) return false;
  if (is_scalar(variable->type) && is_read_first_elsewhere(nest, variable)) return true;
  EACH (mention, variable->mentions)
    if (can_run(*mention) && !is_private_there(*mention) &&
        (!is_scalar(variable->type) || takes_address(use_of(*mention))))
      return true;
  return variable->is_named_elsewhere || (variable->is_external && !is_scalar(variable->type));
}

/* A pointer that a GPU has set would mean nothing on the host. */
void find_last_values(struct nest *nest) {
  EACH (own, nest->privates) {
    const struct type *type = own->count ? own->variable->type->element : own->variable->type;
    own->keeps_last |=
        own->named && !holds_pointers(type) && exists_on_gpu(type) && may_be_read_later(nest, own);
  }
}
