// Polynomials over named values, with factors that wrap as a `long` does.
#ifndef KPAR_FRONTEND_POLYNOMIALS_H
#define KPAR_FRONTEND_POLYNOMIALS_H

#include "../common.h"

namespace kpar {

using Monomial = std::multiset<string>;
using Polynomial = std::map<Monomial, long>; // no factor is 0

inline Polynomial constant(long value) { return value ? Polynomial{{{}, value}} : Polynomial{}; }
inline Polynomial atom(const string &name) { return {{{name}, 1}}; }

inline long wrapping_sum(long a, long b, long times) {
  return static_cast<long>(static_cast<uint64_t>(a) +
                           static_cast<uint64_t>(b) * static_cast<uint64_t>(times));
}

inline Polynomial plus(Polynomial sum, const Polynomial &other, long times = 1) {
  for (const auto &[monomial, factor] : other)
    if (!(sum[monomial] = wrapping_sum(sum[monomial], factor, times))) sum.erase(monomial);
  return sum;
}

inline Polynomial times(const Polynomial &a, const Polynomial &b) {
  Polynomial product;
  for (const auto &[left, factor] : a)
    for (const auto &[right, other] : b) {
      Monomial both = left;
      both.insert(right.begin(), right.end());
      product = plus(product, {{both, factor}}, other);
    }
  return product;
}

// What one more of `name` adds; none unless the polynomial is linear in it.
inline std::optional<Polynomial> slope(const Polynomial &polynomial, const string &name) {
  Polynomial rate;
  for (const auto &[key, factor] : polynomial) {
    Monomial monomial = key;
    if (monomial.count(name) > 1) return std::nullopt;
    if (monomial.erase(name)) rate[monomial] = factor;
  }
  return rate;
}

} // namespace kpar

#endif
