// The C library and the compilers' builtins on the device: every callee in namespace kpar::c that
// the translator's table of functions names. Any thread may call any of them.
#ifndef KPAR_DEVICE_LIBRARY_CUH
#define KPAR_DEVICE_LIBRARY_CUH

#include "complex_math.cuh"
#include "real_math.cuh"

namespace kpar::c {

// The least value wraps round, as -fwrapv asks.
template <class T> __device__ inline T abs(T x) { return x < 0 ? T(-traits::bits<T>(x)) : x; }

// Memory and strings. The fortified forms pass the destination's size too, which goes unchecked.
// Strings arrive as `signed char *` or `unsigned char *`.

using byte = unsigned char;

__device__ inline void *memcpy(void *to, const void *from, unsigned long count, unsigned long = 0) {
  return ::memcpy(to, from, count);
}

__device__ inline void *memset(void *to, int value, unsigned long count, unsigned long = 0) {
  return ::memset(to, value, count);
}

__device__ inline void *memmove(void *to, const void *from, unsigned long count,
                                unsigned long = 0) {
  auto *target = static_cast<byte *>(to);
  auto *source = static_cast<const byte *>(from);
  if (reinterpret_cast<unsigned long>(to) - reinterpret_cast<unsigned long>(from) >= count)
    for (unsigned long i = 0; i < count; i++) target[i] = source[i];
  else
    while (count--) target[count] = source[count];
  return to;
}

template <bool StopsAtZero>
__device__ inline int compare_bytes(const void *left, const void *right, unsigned long count) {
  auto *a = static_cast<const byte *>(left), *b = static_cast<const byte *>(right);
  for (unsigned long i = 0; i < count; i++)
    if (a[i] != b[i] || (StopsAtZero && !a[i])) return a[i] - b[i];
  return 0;
}

__device__ inline int memcmp(const void *left, const void *right, unsigned long count) {
  return compare_bytes<false>(left, right, count);
}
__device__ inline int strncmp(const void *left, const void *right, unsigned long count) {
  return compare_bytes<true>(left, right, count);
}
__device__ inline int strcmp(const void *left, const void *right) {
  return strncmp(left, right, ~0ul);
}

__device__ inline unsigned long strlen(const void *text) {
  unsigned long length = 0;
  while (static_cast<const byte *>(text)[length]) length++;
  return length;
}

// Bits, of 4-byte and 8-byte integers.

template <class T> __device__ inline int popcount(T x) {
  return sizeof x == 4 ? __popc(unsigned(x)) : __popcll(static_cast<unsigned long long>(x));
}
template <class T> __device__ inline int clz(T x) {
  return sizeof x == 4 ? __clz(int(x)) : __clzll(static_cast<long long>(x));
}
template <class T> __device__ inline int ffs(T x) {
  return sizeof x == 4 ? __ffs(int(x)) : __ffsll(static_cast<long long>(x));
}
template <class T> __device__ inline int ctz(T x) { return ffs(x) - 1; }
template <class T> __device__ inline int parity(T x) { return popcount(x) & 1; }
template <class T> __device__ inline int clrsb(T x) { return clz(x < 0 ? ~x : x) - 1; }

template <class T> __device__ inline T bswap(T x) {
  if constexpr (sizeof x == 8)
    return T(bswap(unsigned(x))) << 32 | bswap(unsigned(x >> 32));
  else
    return T(__byte_perm(x, 0, 0x0123) >> (32 - 8 * sizeof x));
}

// Checked arithmetic. Modulo 2^128, no sum or product of two 64-bit integers can be mistaken for
// another that fits in 64 bits.

template <class T> __device__ inline __uint128_t widen(T x) {
  static_assert(sizeof x <= 8, "checked arithmetic on a GPU takes integers of up to 64 bits");
  return __uint128_t(x);
}
template <class R> __device__ inline bool store_narrowed(__uint128_t exact, R *result) {
  R narrow = R(exact);
  *result = narrow;
  return widen(narrow) != exact;
}
template <class A, class B, class R> __device__ inline bool add_overflow(A a, B b, R *result) {
  return store_narrowed(widen(a) + widen(b), result);
}
template <class A, class B, class R> __device__ inline bool sub_overflow(A a, B b, R *result) {
  return store_narrowed(widen(a) - widen(b), result);
}
template <class A, class B, class R> __device__ inline bool mul_overflow(A a, B b, R *result) {
  return store_narrowed(widen(a) * widen(b), result);
}

// Hints. They were written for a CPU, and a device copy need not be aligned as the original is.

__device__ inline long expect(long value, long, double = 0) { return value; }
__device__ inline void prefetch(const volatile void *, int = 0, int = 0) {}
__device__ inline void *assume_aligned(const void *pointer, unsigned long, unsigned long = 0) {
  return const_cast<void *>(pointer);
}
// The answer for an unknown object.
__device__ inline unsigned long object_size(const void *, int type) { return type & 2 ? 0 : ~0ul; }

} // namespace kpar::c

#endif
