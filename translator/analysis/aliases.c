/* What becomes of a variable's address, and what may reach the variable through it. */
#include "access.h"

/* The call that takes the address as an argument; null if none does. */
static const struct node *receiver_of(const struct node *address) {
  while (is_kind(address->parent, NODE_CAST)) address = address->parent;
  return is_kind(address->parent, NODE_CALL) && address->slot ? address->parent : NULL;
}

static bool is_used_at_once(const struct node *address) {
  while (is_kind(address->parent, NODE_CAST)) address = address->parent;
  const struct node *user = address->parent;
  return user->kind == NODE_ELEMENT || user->kind == NODE_ATOMIC || user->kind == NODE_OTHER ||
         user->kind == NODE_UNARY || (user->kind == NODE_BINARY && user->op >= OP_LESS);
}

bool is_kept(struct unit *unit, const struct node *address, bool or_unseen) {
  const struct node *call = receiver_of(address);
  if (!call) return !is_used_at_once(address);
  const struct analysis *analysis = analyse_code(unit, call);
  const struct location *location = location_of(analysis, storage_of(child(address, 0)));
  if (!location || location->escapes) return true;
  EACH (each, analysis->accesses) {
    const struct access *access = *each;
    if (or_unseen && access->is_unseen && find_location(access->address.location) == location &&
        access->node->kind == NODE_CALL && call_kind(access->node) != CALL_FOREIGN)
      return true;
  }
  return false;
}

bool is_address_kept(struct unit *unit, const struct variable *variable, bool or_unseen) {
  struct map *answers = &unit->kept_addresses;
  if (variable->is_named_elsewhere || (or_unseen && variable->is_external)) return true;
  if (!variable->is_address_taken) return false;
  const void *question = or_unseen ? unit : NULL;
  if (!set_add2(answers, variable, question)) return map_get2(answers, variable, question) == unit;
  EACH (mention, variable->mentions)
    if (can_run(*mention) && takes_address(use_of(*mention)) &&
        is_kept(unit, use_of(*mention), or_unseen)) {
      *map_place2(answers, variable, question) = unit;
      return true;
    }
  return false;
}

bool is_overwritten(struct unit *unit, const struct node *address) {
  const struct variable *variable = named_variable(child(address, 0));
  if (!variable || !receiver_of(address)) return false;
  const struct analysis *analysis = analyse_code(unit, receiver_of(address));
  const struct location *location = location_of(analysis, variable);
  EACH (each, analysis->accesses) {
    const struct access *first = *each;
    if (find_location(first->address.location) == location)
      return !location->escapes && first->kind == ACCESS_WRITE && is_write(first) &&
             !is_conditional(first) && !is_in_loop(first) &&
             variable_at(first->address) == variable && first->bytes == variable->type->size;
  }
  return false;
}

static bool may_be_same_object(const struct type *accessed, const struct type *declared) {
  return accessed->is_char || same_type(accessed, declared) ||
         (is_pointer(accessed) && is_pointer(declared)) ||
         (is_integer(accessed) && is_integer(declared) && accessed->size == declared->size);
}

const struct access *access_by_pointer(const struct analysis *analysis, const struct type *type,
                                       unsigned kind, bool any_element) {
  EACH (each, analysis->accesses) {
    const struct access *access = *each;
    const struct value *address = &access->address;
    if (!(access->kind & kind) || access->is_unseen || is_own(analysis, access) ||
        variable_at(*address) || (access->lvalue && access->lvalue->kind != NODE_ELEMENT) ||
        !(is_void(access->type) || may_be_same_object(access->type, type) ||
          aliases_anything(analysis->unit, access)))
      continue;
    bool is_first = address->term->count == 1 && !address->term->constant &&
                    !(variance_of(address->term) & VARIES);
    if (any_element ? holds(address->bounds, (struct interval){0, 0}) : is_first) return access;
  }
  return NULL;
}
