/* A static variable in a `private` clause ends with what the last iteration stored. The serial loop
 * would also leave what earlier ones stored elsewhere in it. So a loop whose iterations may store
 * different parts runs in order, on the original, if a function of the file goes on to read that.
 *
 * Old codes share their work arrays among functions that each fill them first. A read counts only
 * if no store at all comes between the loop and it. */
#include "analysis/liveness.h"
#include "rules.h"

#include <string.h>

/* The copy's own address differs anyway. */
static bool is_alike_in_all(const struct access *store) {
  EACH_MULTIPLE (part, store->address.term)
    if (part->atom->kind != ATOM_ADDRESS && part->atom->variance & ~IS_SERIAL) return false;
  return reached_at(store->position) <= BY_ALL_OR_NONE;
}

/* The offsets in the variable that it may touch. */
static struct interval bytes_of(const struct access *access, const struct variable *variable) {
  struct interval at = access->address.bounds, whole = {0, (wide)variable->type->size - 1};
  if (!access->bytes || variable_at(access->address) != variable) return whole;
  at.high += access->bytes - 1;
  return (struct interval){at.low > 0 ? at.low : 0, at.high < whole.high ? at.high : whole.high};
}

/* As when an array is cleared, and then some elements are set. */
static bool is_covered(const struct nest *nest, const struct access *store,
                       const struct variable *variable) {
  EACH (other, nest->analysis->accesses)
    if (is_write(*other) && variable_at((*other)->address) == variable && is_alike_in_all(*other) &&
        holds(bytes_of(*other, variable), bytes_of(store, variable)))
      return true;
  return false;
}

static bool stores_vary(const struct nest *nest, const struct private_variable *own) {
  struct location *memory = private_memory(nest->analysis, own);
  if (!memory || (is_scalar(own->variable->type) && is_always_set(nest, own->variable)))
    return false;
  EACH (store, nest->analysis->accesses)
    if (is_write(*store) && is_access_to(nest->analysis, *store, memory) &&
        !is_alike_in_all(*store) && !is_covered(nest, *store, own->variable))
      return true;
  return false;
}

/* Another file may call the function just after the loop, unless it is `main`. The second round is
 * for a read that comes before the loop in the text, but after it in time. */
static const struct node *read_under(const struct nest *nest, const struct private_variable *own,
                                     struct function *function) {
  struct analysis *analysis = analyse_function(nest->unit, function);
  struct location *memory = private_memory(analysis, own);
  bool is_left = strcmp(function->name, "main") != 0;
  for (int round = 0; memory && round < 2; round++)
    EACH (each, analysis->accesses) {
      const struct access *access = *each;
      bool is_inside_loop = in_range(nest->range, offset_of(access->node));
      is_left |= is_inside_loop;
      if (is_inside_loop || !is_access_to(analysis, access, memory)) continue;
      if (is_left && access->kind & ACCESS_READ && (!round || is_in_loop(access)) &&
          !(access->is_unseen && access->kind & ACCESS_WRITE))
        return access->node;
      if (access->kind & ACCESS_WRITE) is_left = false;
    }
  return NULL;
}

static bool is_used_outside(const struct nest *nest, const struct variable *variable) {
  EACH (mention, variable->mentions)
    if (!in_range(nest->function->range, offset_of(*mention))) return true;
  return false;
}

/* The analysis enters calls, so it starts only from the functions that the file does not call. */
static const struct node *later_read(const struct nest *nest, const struct private_variable *own) {
  struct map called = {0};
  EACH (caller, nest->unit->functions)
    EACH_NODE (node, (*caller)->body)
      if (node->kind == NODE_CALL && node->function && node->function != *caller)
        set_add(&called, node->function);
  EACH (function, nest->unit->functions) {
    const struct node *read =
        (*function)->body && !map_get(&called, *function) ? read_under(nest, own, *function) : NULL;
    if (read) return read;
  }
  return NULL;
}

void check_private_leftovers(struct nest *nest) {
  EACH (own, nest->privates) {
    const struct variable *variable = own->variable;
    if (!nest->loops.count || !own->named || own->count || holds_pointers(variable->type) ||
        !variable->is_static || !is_used_outside(nest, variable))
      continue;
    bool varies = stores_vary(nest, own);
    const struct node *read = varies || is_scalar(variable->type) ? later_read(nest, own) : NULL;
    own->keeps_last |= read != NULL;
    if (read && varies && !nest->in_order)
      run_in_order(
          nest, read,
          format("this may read what an iteration before the last left in the private '%s'",
                 variable->name),
          "make every iteration store all of it, or set it again after the loop");
  }
}
