// The stores of a nest's body and of the functions that it calls, and how alike they are in all
// iterations.
//
// A value is *uniform* if every iteration computes the same one at the same point. The index of an
// inner loop with uniform bounds is uniform, and the address of an iteration's own variable is not.
#ifndef KPAR_FRONTEND_STORES_H
#define KPAR_FRONTEND_STORES_H

#include "nest.h"

namespace kpar {

struct Value {
  bool uniform = true;
  bool chosen = false; // from a few uniform ones, by a condition that varies
  enum Given { Unknown, Constant, Zero } given = Unknown; // depends on such an argument of a call
  // Of an address: the variable from outside that it comes from, and the members on the way.
  const VarDecl *origin = nullptr;
  bool named_by_callee = false;
  string way = {};
  std::set<string> loads = {}; // the ways to the memory that it was computed from

  // Returns whether that changed it.
  bool join(const Value &other) {
    auto before = std::tuple(uniform, chosen, given, origin, loads.size());
    uniform &= other.uniform;
    chosen |= other.chosen;
    given = std::max(given, other.given);
    if (!origin)
      std::tie(origin, named_by_callee, way) =
          std::tie(other.origin, other.named_by_callee, other.way);
    loads.insert(other.loads.begin(), other.loads.end());
    return before != std::tuple(uniform, chosen, given, origin, loads.size());
  }
};

// Which iterations reach a point.
enum Reached {
  ByAll,
  ByAllOrNone,
  ByMany, // as behind `i != 0` or `x[i] > 0`
  ByFew   // as behind `i == 0`, or in a number of trips that varies
};

struct Store {
  const Expr *where;
  const CallExpr *call; // in the body, that leads there; null if it stands there itself
  Value address, value;
  Reached reached;
};

struct Stores {
  vector<Store> all; // to memory from outside, but not to its scalar variables, and not atomic
  std::set<string> read_alike; // the ways of loads from uniform addresses
  std::set<string> read_apart; // and from others
  bool may_lock = false;       // so that some may take turns
};

Stores find_stores(const File &file, const Nest &nest);

} // namespace kpar

#endif
