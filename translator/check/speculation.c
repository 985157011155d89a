/* Whether a part of an update may run in iterations where the serial loop would skip it.
 *
 * In `if (e > m && c) m = e`, c runs wherever e beats a partial result, which is more often than in
 * the serial loop; so does the e of `ok = ok && e`. The extra values do not change the result, but
 * computing them may trap. What traps is an integer division, or a load whose address is itself
 * data, as in `table[key[i]]` or `item[i]->weight`. An address that the loop's indices give, as in
 * `mask[i]`, is taken to be valid in every iteration. */
#include "rules.h"

/* The data in this address has served already, or will anyway. */
static void trust(struct map *trusted, const struct access *access) {
  if (is_seen_memory(access))
    EACH_MULTIPLE (part, access->address.term) set_add(trusted, part->atom);
}

/* In `p && ...`, `d != 0 && ...` and `d > 0 && ...`, the code guards itself. */
static bool is_tested(const struct access *access, const struct atom *atom) {
  for (const struct scope *scope = access->position->scope; scope; scope = scope->outer) {
    const struct term *tested = scope->not_zero;
    if (atom ? tested && tested->count == 1 && tested->parts->atom == atom && !tested->constant
             : tested == access->address.term)
      return true;
  }
  return false;
}

/* `rows[i][j]` is as ordinary as `mask[i]`, though `rows[i]` is data. */
static bool is_safe_address(const struct access *access, const struct map *trusted) {
  bool is_row = false;
  EACH_MULTIPLE (part, access->address.term)
    is_row |= !part->atom->is_pointer && part->atom->variance & (VARIES | IS_SERIAL);
  EACH_MULTIPLE (part, access->address.term) {
    const struct atom *atom = part->atom;
    if ((atom->variance & IS_FROM_DATA) && !map_get(trusted, atom) &&
        !(atom->is_pointer && (is_row || is_tested(access, atom))))
      return false;
  }
  return true;
}

static bool is_safe(const struct analysis *analysis, const struct access *access,
                    const struct map *trusted) {
  if (access->kind == ACCESS_TRAP)
    return access->address.term &&
           (!(variance_of(access->address.term) & VARIES) || is_tested(access, NULL));
  if (access->is_unseen || (access->kind & ~KPAR_USED)) return false;
  return (!is_write(access) || is_own(analysis, access)) && is_safe_address(access, trusted);
}

const struct node *hazard_of_running_early(const struct nest *nest, const struct update *update,
                                           const struct node *part) {
  struct map trusted = {0};
  if (!is_pure(nest->unit, part)) return part;
  EACH (compared, update->compared) {
    struct accesses before = accesses_in(nest->analysis, *compared);
    EACH (access, before) trust(&trusted, *access);
  }
  struct accesses accesses = accesses_in(nest->analysis, part);
  bool has_others = false;
  EACH (access, accesses) {
    if (is_safe(nest->analysis, *access, &trusted)) continue;
    if (!has_others)
      EACH (other, nest->analysis->accesses)
        if (!is_conditional(*other)) trust(&trusted, *other);
    has_others = true;
    if (!is_safe(nest->analysis, *access, &trusted))
      return is_inside(part, nest->body) ? (*access)->site : (*access)->node;
  }
  return NULL;
}
