/* Finds the accesses whose addresses may come from what another iteration stores, as in
 * `node[i] = node[parent[i]]->next`. Where that is a dependence, an iteration may follow a pointer
 * that is not there yet, and crash before the watch has seen why. So the host watches such a kernel
 * on one thread, and a GPU looks at those addresses before it uses them. */
#include "doubts.h"

enum { MOST_BYTES = 256 }; /* that an access may be given instead */

struct steering {
  struct map doubted; /* the addresses of the reads that are in doubt */
  struct map known;   /* by atom: this struct, if it depends on one */
};

static bool is_steered(struct steering *steering, const struct term *term);

static bool is_atom_steered(struct steering *steering, const struct atom *atom) {
  if (!atom || !(atom->variance & IS_UNSTABLE)) return false;
  if (!set_add(&steering->known, atom)) return map_get(&steering->known, atom) == steering;
  bool is = (atom->kind == ATOM_LOAD && map_get(&steering->doubted, atom->address.term)) ||
            is_steered(steering, atom->operands[0]) || is_steered(steering, atom->operands[1]);
  for (size_t i = 0; i < MOST_FACTORS; i++) is = is || is_atom_steered(steering, atom->factors[i]);
  EACH (incoming, atom->incoming) is = is || is_steered(steering, incoming->term);
  if (is) map_put(&steering->known, atom, steering);
  return is;
}

static bool is_steered(struct steering *steering, const struct term *term) {
  for (size_t i = 0; term && i < term->count; i++)
    if (is_atom_steered(steering, term->parts[i].atom)) return true;
  return false;
}

/* A division's trap has the divisor for its address. */
void find_steered(struct doubts *doubts) {
  const struct analysis *analysis = doubts->kernel->analysis;
  struct steering steering = {0};
  EACH (access, analysis->accesses) {
    const struct doubt *doubt = doubt_of(doubts, *access);
    if (doubt && doubt->kind & KPAR_READ && (doubt->always | doubt->at_times) & KPAR_WATCH_LEVELS)
      set_add(&steering.doubted, (*access)->address.term);
  }
  EACH (each, analysis->accesses) {
    const struct access *access = *each;
    struct doubt *doubt = doubt_of(doubts, access);
    if (!is_steered(&steering, access->address.term)) continue;
    doubts->formulas.test->flags |= KPAR_FOLLOWS_STORES;
    if (doubt && !doubt->is_own && access->lvalue && access->bytes <= MOST_BYTES &&
        !variable_at(access->address) && !find_location(doubt->location)->literal)
      doubt->always |= KPAR_WATCH_STEERED;
  }
}
