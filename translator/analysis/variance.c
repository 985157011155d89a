/* Works out what each atom depends on, and which iterations reach each scope.
 *
 * The two feed each other: a value that a branch sets depends on who takes the branch. Both only
 * grow, so the passes settle. */
#include "walker.h"

static enum reached later(enum reached a, enum reached b) { return a > b ? a : b; }

static enum reached reached_in(const struct scope *scope) {
  return scope ? scope->reached : BY_ALL;
}

enum reached reached_at(const struct position *position) {
  return position ? later(reached_in(position->scope), reached_in(position->skipped)) : BY_ALL;
}

static enum reached own_reach(const struct scope *scope) {
  if (scope->kind == SCOPE_SKIPPED) {
    enum reached jump = reached_at(scope->jump);
    return jump == BY_NONE ? BY_ALL : jump >= BY_MANY ? BY_FEW : BY_ALL_OR_NONE;
  }
  unsigned variance = variance_of(scope->tested);
  if (scope->is_never) return BY_NONE;
  if (variance & VARIES) return scope->kind == SCOPE_LOOP || scope->singles_out ? BY_FEW : BY_MANY;
  if (variance & IS_CHOSEN) return BY_MANY;
  bool runs = !scope->tested || (scope->kind == SCOPE_LOOP && scope->node->kind != NODE_WHILE);
  return runs ? BY_ALL : BY_ALL_OR_NONE;
}

/* Under a condition of its own, a count can take any value. */
static unsigned merge_variance(const struct atom *merge) {
  unsigned variance = merge->loop ? IS_SERIAL : 0;
  EACH (incoming, merge->incoming) {
    enum reached reached = reached_at(incoming->position);
    variance |= variance_of(incoming->term);
    if (reached == BY_FEW || (reached == BY_MANY && merge->loop)) variance |= VARIES;
    if (reached == BY_MANY) variance |= IS_CHOSEN;
  }
  return variance;
}

/* Shared memory reads the same in every iteration, or there is a race already. But a scalar that
 * the code writes is private, or atomic. */
static unsigned load_variance(const struct atom *load) {
  unsigned variance = variance_of(load->address.term);
  if (variance & VARIES) variance |= IS_FROM_DATA;
  const struct location *location = find_location(load->address.location);
  if (!((location->overlay ? location->overlay : location)->uses & KPAR_WRITTEN)) return variance;
  const struct variable *variable = variable_at(load->address);
  return variance | IS_UNSTABLE | (variable && is_scalar(variable->type) ? VARIES : 0);
}

static unsigned atom_variance(const struct atom *atom) {
  unsigned variance = atom->variance;
  switch (atom->kind) {
  case ATOM_LOAD: return variance | load_variance(atom);
  case ATOM_MERGE: return variance | merge_variance(atom);
  case ATOM_PRODUCT:
    for (size_t i = 0; i < MOST_FACTORS && atom->factors[i]; i++)
      variance |= atom->factors[i]->variance;
    return variance;
  default: return variance | variance_of(atom->operands[0]) | variance_of(atom->operands[1]);
  }
}

void settle_variance(struct walker *walker) {
  for (bool changed = true; changed;) {
    changed = false;
    EACH (each, walker->terms->atoms) {
      unsigned variance = atom_variance(*each);
      changed |= variance != (*each)->variance;
      (*each)->variance = variance;
    }
    EACH (each, walker->scopes) {
      enum reached reached =
          later((*each)->reached, later(reached_in((*each)->outer), own_reach(*each)));
      changed |= reached != (*each)->reached;
      (*each)->reached = reached;
    }
  }
}
