// Relaxed atomic operations on any naturally aligned object of 1, 2, 4 or 8 bytes, in global,
// shared or thread-local memory. Any thread may call them. Those that change the object return its
// old value.
#ifndef KPAR_DEVICE_ATOMIC_CUH
#define KPAR_DEVICE_ATOMIC_CUH

#include "traits.cuh"

namespace kpar {

namespace atomics {

template <class T>
inline constexpr bool is_wide_integer =
    traits::is_one_of<T, int, unsigned, long, unsigned long, long long, unsigned long long>;

template <class T> __device__ inline traits::bits<T> *bits_at(const volatile T *p) {
  return reinterpret_cast<traits::bits<T> *>(const_cast<T *>(p));
}

// Atomic instructions fault on a thread's own memory, which no other thread can reach anyway.
template <class T> __device__ inline bool is_local(const volatile T *p) {
  return __isLocal(const_cast<T *>(p));
}

// `p` as the operand of an atomic instruction. nvcc warns of a local one even where is_local rules
// it out, so such a pointer passes through a statement that hides its origin.
template <class T> __device__ inline T *operand(T *p) {
#ifndef KPAR_STANDIN
  if (!__isGlobal(p) && !__isShared(p)) asm("" : "+l"(p));
#endif
  return p;
}
template <class T> __device__ inline traits::bits<T> *bits_operand(volatile T *p) {
  return operand(bits_at(p));
}

// The hardware swaps nothing smaller than a word. So this swaps the word that holds the object,
// expecting and storing the same neighbours, and tries again if only they differed.
template <class Bits>
__device__ inline Bits swap_within_word(Bits *p, Bits expected, Bits desired) {
  unsigned offset = reinterpret_cast<unsigned long>(p) % 4, shift = 8 * offset;
  auto *word = reinterpret_cast<unsigned *>(reinterpret_cast<char *>(p) - offset);
  unsigned others = ~(unsigned(Bits(~0u)) << shift);
  unsigned seen = *static_cast<volatile unsigned *>(word);
  while (Bits(seen >> shift) == expected) {
    unsigned before = seen;
    seen = atomicCAS(word, before, (before & others) | unsigned(desired) << shift);
    if (seen == before) break;
  }
  return Bits(seen >> shift);
}

// Stores `desired` if the object holds the bits of `expected`. Returns what it held.
template <class T> __device__ inline T compare_and_swap(volatile T *p, T expected, T desired) {
  auto from = traits::bits_of(expected), to = traits::bits_of(desired);
  if (is_local(p)) {
    T old;
    ::memcpy(&old, const_cast<T *>(p), sizeof old);
    if (traits::bits_of(old) == from) ::memcpy(const_cast<T *>(p), &desired, sizeof desired);
    return old;
  }
  if constexpr (sizeof(T) >= 4)
    return traits::bit_cast<T>(atomicCAS(bits_operand(p), from, to));
  else
    return traits::bit_cast<T>(swap_within_word(bits_operand(p), from, to));
}

// The argument type of atomicMin and atomicMax for the integer T.
template <class T> __device__ inline auto ordered(T value) {
  if constexpr (T(-1) > T(0))
    return traits::bits<T>(value);
  else if constexpr (sizeof(T) == 4)
    return int(value);
  else
    return static_cast<long long>(value);
}

} // namespace atomics

__device__ inline void atomic_fence() { __threadfence(); }

template <class T> __device__ inline T atomic_load(const volatile T *p) {
  if constexpr (traits::is_floating<T> || atomics::is_wide_integer<T>)
    return *p;
  else
    return traits::bit_cast<T>(*static_cast<volatile traits::bits<T> *>(atomics::bits_at(p)));
}

template <class T> __device__ inline void atomic_store(volatile T *p, traits::undeduced<T> v) {
  if constexpr (traits::is_floating<T> || atomics::is_wide_integer<T>)
    *p = v;
  else
    *static_cast<volatile traits::bits<T> *>(atomics::bits_at(p)) = traits::bits_of(v);
}

// Compares bits, as C11 does. On failure `*expected` gets the value that was found.
template <class T>
__device__ inline bool atomic_compare_exchange(volatile T *p, traits::undeduced<T> *expected,
                                               traits::undeduced<T> desired) {
  T wanted = *expected, found = atomics::compare_and_swap(p, wanted, desired);
  if (traits::bits_of(found) == traits::bits_of(wanted)) return true;
  *expected = found;
  return false;
}

// Replaces the value by f(value). `f` may run many times. A result that changes nothing is not
// stored, which takes the contention out of minima, maxima and flags.
template <class T, class F> __device__ inline T atomic_update(volatile T *p, F f) {
  T old = atomic_load(p);
  for (;;) {
    T next = f(old);
    if (traits::bits_of(next) == traits::bits_of(old)) return old;
    if (atomic_compare_exchange(p, &old, next)) return old;
  }
}

template <class T> __device__ inline T atomic_exchange(volatile T *p, traits::undeduced<T> v) {
  if constexpr (sizeof(T) >= 4)
    if (!atomics::is_local(p))
      return traits::bit_cast<T>(atomicExch(atomics::bits_operand(p), traits::bits_of(v)));
  return atomic_update(p, [v](T) { return v; });
}

// Integers wrap, as C11's atomics do.
template <class T> __device__ inline T atomic_add(volatile T *p, traits::undeduced<T> v) {
  if constexpr (atomics::is_wide_integer<T>) {
    if (!atomics::is_local(p)) return T(atomicAdd(atomics::bits_operand(p), traits::bits_of(v)));
    return atomic_update(p, [v](T old) { return T(traits::bits_of(old) + traits::bits_of(v)); });
  } else {
    // The float instruction flushes subnormals. That cannot show with an addend of 2^-101 or more:
    // a subnormal is lost in its rounding, and no sum with it is subnormal.
    if constexpr (traits::is_floating<T>)
      if (!atomics::is_local(p) && (sizeof(T) == 8 || ::fabs(v) >= T(0x1p-101)))
        return atomicAdd(atomics::operand(const_cast<T *>(p)), v);
    return atomic_update(p, [v](T old) { return T(old + v); });
  }
}

template <class T> __device__ inline T atomic_sub(volatile T *p, traits::undeduced<T> v) {
  if constexpr (atomics::is_wide_integer<T>)
    return atomic_add(p, T(0 - traits::bits_of(v)));
  else if constexpr (traits::is_floating<T>)
    return atomic_add(p, -v);
  else
    return atomic_update(p, [v](T old) { return T(old - v); });
}

template <class T> __device__ inline T atomic_and(volatile T *p, traits::undeduced<T> v) {
  if constexpr (atomics::is_wide_integer<T>)
    if (!atomics::is_local(p)) return T(atomicAnd(atomics::bits_operand(p), traits::bits_of(v)));
  return atomic_update(p, [v](T old) { return T(old & v); });
}

template <class T> __device__ inline T atomic_or(volatile T *p, traits::undeduced<T> v) {
  if constexpr (atomics::is_wide_integer<T>)
    if (!atomics::is_local(p)) return T(atomicOr(atomics::bits_operand(p), traits::bits_of(v)));
  return atomic_update(p, [v](T old) { return T(old | v); });
}

template <class T> __device__ inline T atomic_xor(volatile T *p, traits::undeduced<T> v) {
  if constexpr (atomics::is_wide_integer<T>)
    if (!atomics::is_local(p)) return T(atomicXor(atomics::bits_operand(p), traits::bits_of(v)));
  return atomic_update(p, [v](T old) { return T(old ^ v); });
}

// Stores `v` if v < *p, so a NaN neither replaces a value nor is replaced.
template <class T> __device__ inline T atomic_min(volatile T *p, traits::undeduced<T> v) {
  if constexpr (atomics::is_wide_integer<T>) {
    auto value = atomics::ordered(v);
    if (!atomics::is_local(p))
      return T(atomicMin(reinterpret_cast<decltype(value) *>(atomics::bits_operand(p)), value));
  }
  return atomic_update(p, [v](T old) { return v < old ? v : old; });
}

// Stores `v` if v > *p.
template <class T> __device__ inline T atomic_max(volatile T *p, traits::undeduced<T> v) {
  if constexpr (atomics::is_wide_integer<T>) {
    auto value = atomics::ordered(v);
    if (!atomics::is_local(p))
      return T(atomicMax(reinterpret_cast<decltype(value) *>(atomics::bits_operand(p)), value));
  }
  return atomic_update(p, [v](T old) { return v > old ? v : old; });
}

} // namespace kpar

#endif
