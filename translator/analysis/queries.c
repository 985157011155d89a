/* Questions about accesses. */
#include "walker.h"

#include <stdlib.h>

struct accesses accesses_in(const struct analysis *analysis, const struct node *node) {
  const struct visit *visit = map_get(&analysis->walker->visits, node);
  if (!visit || !analysis->accesses.items) return (struct accesses){0};
  return (struct accesses){analysis->accesses.items + visit->first_access,
                           visit->end_access - visit->first_access};
}

struct interval interval_at(const struct analysis *analysis, const struct node *node) {
  if (!node) return (struct interval){0, 0};
  const struct visit *visit = map_get(&analysis->walker->visits, node);
  if (is_integer_constant(node)) return (struct interval){node->integer, node->integer};
  return visit && !visit->in_function && is_integer(node->type) && !node->is_lvalue
             ? visit->value.bounds
             : interval_of_type(node->type);
}

bool is_singled_out(const struct access *access) {
  for (const struct scope *scope = access->position->scope; scope; scope = scope->outer)
    if (scope->singles_out) return true;
  return false;
}

bool is_in_loop(const struct access *access) {
  for (const struct scope *scope = access->position->scope; scope; scope = scope->outer)
    if (scope->kind == SCOPE_LOOP) return true;
  return false;
}

static const struct scope *outermost_loop(const struct access *access) {
  const struct scope *found = NULL;
  for (const struct scope *scope = access->position->scope; scope; scope = scope->outer)
    if (scope->kind == SCOPE_LOOP && is_loop(scope->node)) found = scope;
  return found;
}

bool may_follow_final(struct access *const *store, struct access *const *read) {
  const struct scope *loop = outermost_loop(*read);
  return !(*read)->in_final && (*read)->kind & ACCESS_READ &&
         (read > store || (loop && loop == outermost_loop(*store)));
}

struct variable *variable_at(struct value address) {
  const struct atom *base = address.term ? base_of(address.term) : NULL;
  return base && base->kind == ATOM_ADDRESS ? base->variable : NULL;
}

struct variable *origin_of(struct value address, size_t *pointers) {
  const struct atom *base = base_of(address.term);
  for (*pointers = 0; base && base->kind != ATOM_ADDRESS;) {
    bool merges = base->kind == ATOM_MERGE && base->incoming.count && base->incoming.items->term;
    if (base->kind != ATOM_LOAD && !merges) return NULL;
    *pointers += !merges;
    base = base_of(merges ? base->incoming.items->term : base->address.term);
  }
  return base ? base->variable : NULL;
}

const struct target *partial_at(const struct access *access) {
  const struct variable *variable = variable_at(access->address);
  return variable ? variable->partial : NULL;
}

bool is_own(const struct analysis *analysis, const struct access *access) {
  const struct variable *variable = variable_at(access->address);
  if (!variable) return !find_location(access->address.location)->outside;
  if (base_of(access->address.term)->variance) return true;
  /* A scalar becomes private only after the analysis. */
  const struct private_variable *own =
      analysis->nest ? find_private(analysis->nest, variable) : NULL;
  return own && !own->named;
}

bool may_be_own(const struct analysis *analysis, const struct access *access) {
  return is_own(analysis, access) ||
         (!variable_at(access->address) && find_location(access->address.location)->may_be_local);
}

struct location *location_of(const struct analysis *analysis, const struct variable *variable) {
  const struct binding *binding = map_get(&analysis->walker->top.bindings, variable);
  if (!binding) binding = map_get(&analysis->walker->outer, variable);
  return binding ? find_location(binding->address.location) : NULL;
}

struct location *private_memory(const struct analysis *analysis,
                                const struct private_variable *own) {
  struct location *location = location_of(analysis, own->variable);
  return location && own->count ? pointee_of(location) : location;
}

bool is_access_to(struct analysis *analysis, const struct access *access, struct location *memory) {
  return (access->kind & KPAR_USED) &&
         locations_overlap(&analysis->locations, access->address.location, memory);
}

bool has_openmp(const struct unit *unit, struct range range, omp_constructs wanted) {
  for (const struct line *line = line_at(unit, range.begin);
       unit->options.openmp && line->range.end < range.end; line++)
    if (line->kind == LINE_OPENMP && !line->dropped && has_construct(line, wanted)) return true;
  return false;
}

static bool may_have_effects(const struct node *expression) {
  EACH_NODE (node, expression)
    if (is_store(node) || node->kind == NODE_CALL || node->kind == NODE_ATOMIC ||
        node->kind == NODE_OTHER)
      return true;
  return false;
}

bool is_pure(struct unit *unit, const struct node *expression) {
  if (!may_have_effects(expression)) return true;
  const struct analysis *analysis = analyse_code(unit, expression);
  EACH (each, analysis->accesses)
    if (((*each)->kind & ACCESS_OUTPUT) || (is_write(*each) && !is_own(analysis, *each)))
      return false;
  return true;
}

static bool differ_by_constant(const struct term *a, const struct term *b) {
  if (a->count != b->count) return false;
  for (size_t i = 0; i < a->count; i++)
    if (a->parts[i].atom != b->parts[i].atom || a->parts[i].factor != b->parts[i].factor)
      return false;
  return true;
}

/* Of `a_bytes` at a, and `b_bytes` at b. */
static enum overlap overlap_between(struct value a, struct interval a_bytes, struct value b,
                                    struct interval b_bytes) {
  const struct atom *a_base = base_of(a.term), *b_base = base_of(b.term);
  struct interval distance = combine_intervals(OP_SUBTRACT, a.bounds, b.bounds);
  if (!a_base || !b_base) return OVERLAP_UNKNOWN;
  if (differ_by_constant(a.term, b.term))
    distance.low = distance.high = (wide)a.term->constant - b.term->constant;
  bool apart = distance.low >= b_bytes.high || distance.high <= -a_bytes.high;
  if (a_base == b_base) {
    if (apart) return OVERLAP_NONE;
    return distance.high < b_bytes.low && distance.low > -a_bytes.low ? OVERLAP_SURE
                                                                      : OVERLAP_POSSIBLE;
  }
  if (a_base->kind == ATOM_ADDRESS && b_base->kind == ATOM_ADDRESS) return OVERLAP_NONE;
  /* Two entries of one table may be the same entry. */
  const struct interval entry = {sizeof(void *), sizeof(void *)};
  bool same_table =
      a_base->kind == ATOM_LOAD && b_base->kind == ATOM_LOAD &&
      overlap_between(a_base->address, entry, b_base->address, entry) >= OVERLAP_POSSIBLE;
  return same_table && !apart ? OVERLAP_POSSIBLE : OVERLAP_UNKNOWN;
}

enum overlap overlap_with(const struct access *access, struct value address,
                          struct interval bytes) {
  struct interval own = {1, 1L << 62};
  if (access->bytes) own.low = own.high = access->bytes;
  return overlap_between(access->address, own, address, bytes);
}

bool find_stride(const struct analysis *analysis, const struct access *access, size_t loop,
                 unsigned unwanted, long *stride) {
  *stride = 0;
  EACH_MULTIPLE (part, access->address.term) {
    if (part->atom == analysis->counters[loop])
      *stride = part->factor;
    else if (part->atom->kind != ATOM_ADDRESS &&
             part->atom->variance & (1U << loop | IS_CHOSEN | unwanted))
      return false;
  }
  return true;
}
