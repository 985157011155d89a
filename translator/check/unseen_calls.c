/* A loop runs in order if every iteration lets a function of another file write the same small
 * object, as `next(&seed)` or `locate(x[i], &cell)` does. Neither a proof nor a watch can see
 * into that function.
 *
 * Iterations may also divide an object among them, as in `step(&mesh, i)` or `fill(table, i)`. So
 * this leaves alone what is large or holds pointers, and an array unless the loop itself reads it
 * as working space. */
#include "rules.h"

enum { LARGEST_STATE = 4096 }; /* bytes; a Mersenne twister takes 2,500 */

static bool is_read_alike(const struct nest *nest, const struct access *write) {
  EACH (each, nest->analysis->accesses) {
    const struct access *read = *each;
    if (is_seen_memory(read) && read->kind & ACCESS_READ &&
        !(variance_of(read->address.term) & VARIES) &&
        find_location(read->address.location) == find_location(write->address.location))
      return true;
  }
  return false;
}

/* The lvalue that an unseen call may overwrite in every iteration; null if there is none. */
static const struct node *shared_state(const struct nest *nest, const struct access *access) {
  if (!access->is_unseen || !access->argument || !(access->kind & ACCESS_WRITE) ||
      call_kind(access->node) != CALL_EXTERNAL || !is_common(nest, access))
    return NULL;
  const struct node *address = argument(access->node, access->argument - 1);
  while (address->kind == NODE_CAST) address = child(address, 0);
  if (!takes_address(address)) return NULL;
  const struct node *object = child(address, 0);
  const struct type *type = object->type;
  /* `&x[0]` stands for the array. */
  if (object->kind == NODE_ELEMENT || !type->size || type->size > LARGEST_STATE || type->is_atomic)
    return NULL;
  if (is_scalar(type)) return object;
  return !holds_pointers(type) && (is_record(type) || is_read_alike(nest, access)) ? object : NULL;
}

void check_unseen_calls(struct nest *nest) {
  const struct options *options = &nest->unit->options;
  /* An OpenMP or OpenACC program says for itself what is shared. */
  if (nest->in_order || is_vouched_for(nest) || options->adopts_openmp || options->adopts_openacc)
    return;
  EACH (access, nest->analysis->accesses) {
    const struct node *object = shared_state(nest, *access), *call = (*access)->node;
    if (!object) continue;
    run_in_order(nest, call,
                 format("'%s', whose body is not in this file, may change the same '%s' in every "
                        "iteration",
                        call->function->name, code_of(nest->unit, object)),
                 "if it is a temporary, declare it in the body; or if the calls cannot collide, "
                 "make the parameter const or add 'independent'");
    return;
  }
}
