// The least and the greatest value that an integer expression in a nest's body can have.
#ifndef KPAR_FRONTEND_INTERVALS_H
#define KPAR_FRONTEND_INTERVALS_H

#include "nest.h"

namespace kpar {

struct Interval {
  __int128 low, high;

  bool holds(Interval other) const { return low <= other.low && other.high <= high; }
};

Interval interval_of(const File &file, QualType type); // wider types than `long` count as 65 bits
Interval interval_of(const File &file, const Nest &nest, const Expr *value);

// Whether two ways that take the same steps surely differ in a subscript.
bool are_apart(const File &file, const Nest &nest, const Place &a, const Place &b);

// Whether a subscript lies in the section `[first:count]`; none if that cannot be told. A null
// subscript or `first` is 0.
std::optional<bool> is_in_section(const File &file, const Nest &nest, const Expr *subscript,
                                  const Expr *first, const Expr *count);

} // namespace kpar

#endif
