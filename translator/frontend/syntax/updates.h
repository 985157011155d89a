// The forms of `x = x op e`, which reductions, scans and atomics all ask for.
#ifndef KPAR_FRONTEND_UPDATES_H
#define KPAR_FRONTEND_UPDATES_H

#include "calls.h"

namespace kpar {

struct Update {
  const Stmt *statement = nullptr;
  const Expr *object = nullptr;
  SmallVector<const Expr *, 2> mentions = {}; // of the object, itself included
  SmallVector<const Expr *, 2> operands = {}; // a comparison spells its one twice

  std::optional<reduce_operator> op = {}; // none for a store, or an operator such as `/`
  bool subtracts = false;
  enum nan_rule nan_rule = NAN_KEEPS_OLD;
  bool compares_unsigned = false;
  SmallVector<const Expr *, 1> compared = {}; // operands, as comparisons convert them
  bool strict = true;                         // a tie keeps the old value
  bool guarded = false;                       // `if (other && e < x)`
  const Expr *later_guard = nullptr;          // the `other` of `if (e < x && other)`
  const BinaryOperator *companion = nullptr;  // a second assignment under the comparison

  bool is_store() const {
    return !op && mentions.size() == 1 && !isa<CompoundAssignOperator>(statement);
  }
  size_t distinct_operands() const { return operands.size() - compared.size(); }
};

std::optional<Update> match_update(const File &file, const Stmt *statement);

// The statement under `#pragma kpar atomic`.
struct AtomicUpdate {
  Update update;
  const Expr *capture = nullptr; // the `v` of `v = x++`

  // The name that both the host's and the device's native operations end in; null if there is none.
  const char *native() const;
};

std::optional<AtomicUpdate> match_atomic(const File &file, const Stmt *statement);

} // namespace kpar

#endif
