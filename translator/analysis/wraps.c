/* Values that wrap round, as `i + up` does with `unsigned up = -width`.
 *
 * Their terms stay sums, which are then right only modulo 2^32. The code uses memory that exists,
 * so of all the subscripts that such a term may stand for, it means the one that lies near its
 * pointer.
 */
#include "walker.h"

#include <stdint.h>

/* Multiples of anything larger soon wrap round again, as those of a hash do. */
enum { LARGEST_PART = 1 << 28 };

static bool is_small(int32_t number) { return number > -LARGEST_PART && number < LARGEST_PART; }

struct value wrapped_value(struct walker *walker, struct value value, const struct type *type) {
  const struct term *least = constant_term(walker->terms, (int32_t)value.term->constant);
  bool is_linear = is_small((int32_t)value.term->constant);
  EACH_MULTIPLE (part, value.term) {
    is_linear &= is_small((int32_t)part->factor);
    least =
        sum_term(walker->terms, least, atom_term(walker->terms, part->atom), (int32_t)part->factor);
  }
  if (!is_linear) return integer_operation(walker, OP_NONE, type, value, value);
  value.term = least;
  value.wraps = true;
  return value;
}

/* The subscript is taken to lie between -2^30 and 3 * 2^30. */
const struct term *nearest_offset(struct analysis *analysis, const struct access *access,
                                  const struct term *offset) {
  if (!access->address.wraps) return offset;
  struct terms *terms = &analysis->terms;
  const struct atom *base = base_of(access->address.term);
  unsigned long sizes = access->bytes | LARGEST_PART;
  EACH_MULTIPLE (part, access->address.term) sizes |= part->atom == base ? 0 : part->factor;
  const long period = 1L << (32 + __builtin_ctzl(sizes));
  const struct term *bias = constant_term(terms, period / 4);
  const struct term *masked =
      operation_term(terms, (size_t)nearest_offset, sum_term(terms, offset, bias, 1),
                     constant_term(terms, period - 1));
  struct atom *atom = (struct atom *)masked->parts->atom;
  atom->type = analysis->unit->types.long_type, atom->op = OP_AND;
  atom->variance = variance_of(offset);
  return sum_term(terms, masked, bias, -1);
}

const struct term *nearest_address(struct analysis *analysis, const struct access *access,
                                   const struct term *address) {
  struct terms *terms = &analysis->terms;
  if (!access->address.wraps || !base_of(address)) return address;
  const struct term *base = atom_term(terms, base_of(address));
  return sum_term(terms, base, nearest_offset(analysis, access, sum_term(terms, address, base, -1)),
                  1);
}
