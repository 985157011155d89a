// The least and the greatest value that an integer expression can have.
#include "intervals.h"

namespace kpar {

namespace {

Interval hull(std::initializer_list<__int128> values) {
  return {std::min(values), std::max(values)};
}

std::optional<Interval> product(Interval a, Interval b) {
  const Interval safe = {-(__int128{1} << 63), __int128{1} << 63};
  if (!safe.holds(a) || !safe.holds(b)) return std::nullopt;
  return hull({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
}

// As if the operator's type were wide enough.
std::optional<Interval> combine(BinaryOperatorKind kind, Interval a, Interval b) {
  bool natural = a.low >= 0 && b.low >= 0;
  __int128 ones = 0;
  while (ones < std::max(a.high, b.high)) ones = 2 * ones + 1;
  switch (kind) {
  case BO_Add: return Interval{a.low + b.low, a.high + b.high};
  case BO_Sub: return Interval{a.low - b.high, a.high - b.low};
  case BO_Mul: return product(a, b);
  case BO_Div:
    if (b.low < 1) break;
    return hull({a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high});
  case BO_Rem: ones = std::max(b.high, -b.low) - 1; return Interval{a.low < 0 ? -ones : 0, ones};
  case BO_Shr:
    if (!natural || b.low > 64) break;
    return Interval{0, a.high >> static_cast<int>(b.low)};
  case BO_And:
    if (a.low < 0 && b.low < 0) break;
    return Interval{0, natural ? std::min(a.high, b.high) : a.low < 0 ? b.high : a.high};
  case BO_Or:
  case BO_Xor:
    if (!natural) break;
    return Interval{0, ones};
  default: break;
  }
  return std::nullopt;
}

class Estimator {
public:
  Estimator(const File &file, const Nest &nest) : file(file), nest(nest) {}

  Interval estimate(const Expr *value) {
    const int most_steps = 200;
    Interval whole = interval_of(file, value->getType());
    std::optional<Interval> found = value->getType()->isIntegerType() && steps++ < most_steps
                                        ? unbounded(value->IgnoreParens())
                                        : std::nullopt;
    return found && whole.holds(*found) ? *found : whole;
  }

private:
  const File &file;
  const Nest &nest;
  int steps = 0;

  std::optional<Interval> of_index(const Header &header) {
    const struct loop &loop = header.model;
    if (loop.may_overrun || loop.relation == UNEQUAL) return std::nullopt;
    Interval first = estimate(header.first), bound = estimate(header.bound);
    if (loop.step > 0) return Interval{first.low, bound.high - (loop.relation == BELOW)};
    return Interval{bound.low + (loop.relation == ABOVE), first.high};
  }

  std::optional<Interval> of_variable(const VarDecl *variable, const Expr *name) {
    for (const Nest *loop = &nest; loop; loop = loop->outer)
      for (const Header &header : loop->headers)
        if (header.index == variable && file.within(name, file.range(header.statement->getBody())))
          return of_index(header);
    bool is_own = variable->getDeclContext() == nest.function;
    const Expr *value = is_own ? lasting_value(file, nest.function, variable) : nullptr;
    return value ? std::optional(estimate(value)) : std::nullopt;
  }

  std::optional<Interval> unbounded(const Expr *value) {
    if (auto known = constant_integer(file, value)) return Interval{*known, *known};
    if (value->isKnownToHaveBooleanValue()) return Interval{0, 1};
    if (const VarDecl *variable = variable_at(value)) return of_variable(variable, value);
    if (const auto *cast = dyn_cast<CastExpr>(value)) return estimate(cast->getSubExpr());
    if (const auto *choice = dyn_cast<ConditionalOperator>(value)) {
      Interval a = estimate(choice->getTrueExpr()), b = estimate(choice->getFalseExpr());
      return hull({a.low, a.high, b.low, b.high});
    }
    const auto *binary = dyn_cast<BinaryOperator>(value);
    if (!binary) return std::nullopt;
    Interval left = estimate(binary->getLHS());
    return combine(binary->getOpcode(), left, estimate(binary->getRHS()));
  }
};

} // namespace

Interval interval_of(const File &file, QualType type) {
  unsigned bits = type->isIntegerType() ? std::min(file.ast.getIntWidth(type), 65U) : 65;
  __int128 values = __int128{1} << bits;
  if (type->isUnsignedIntegerOrEnumerationType()) return {0, values - 1};
  return {-values / 2, values / 2 - 1};
}

Interval interval_of(const File &file, const Nest &nest, const Expr *value) {
  return value ? Estimator(file, nest).estimate(value) : Interval{0, 0};
}

bool are_apart(const File &file, const Nest &nest, const Place &a, const Place &b) {
  for (auto [x, y] : llvm::zip(a.steps, b.steps)) {
    Interval left = interval_of(file, nest, x.index), right = interval_of(file, nest, y.index);
    if (left.high < right.low || right.high < left.low) return true;
  }
  return false;
}

std::optional<bool> is_in_section(const File &file, const Nest &nest, const Expr *subscript,
                                  const Expr *first, const Expr *count) {
  Interval at = interval_of(file, nest, subscript), start = interval_of(file, nest, first);
  Interval length = interval_of(file, nest, count);
  if (at.high < start.low || at.low >= start.high + length.high) return false;
  if (at.low >= start.high && at.high < start.low + length.low) return true;
  return std::nullopt;
}

} // namespace kpar
