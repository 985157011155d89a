// Arithmetic that the host compiler's options define where C does not, and for which nvcc has no
// option. The operands have been converted to T already.
#ifndef KPAR_DEVICE_ARITHMETIC_CUH
#define KPAR_DEVICE_ARITHMETIC_CUH

#include "report.cuh"
#include "traits.cuh"

namespace kpar {

template <> struct traits::unsigned_of<16> : traits::identity<__uint128_t> {};

// -fwrapv. nvcc assumes that signed arithmetic never overflows, so this is unsigned.
namespace wrapping {

template <class T> __device__ inline T add(T a, T b) { return T(traits::bits<T>(a) + b); }
template <class T> __device__ inline T subtract(T a, T b) { return T(traits::bits<T>(a) - b); }
template <class T> __device__ inline T multiply(T a, T b) { return T(traits::bits<T>(a) * b); }

// -fwrapv-pointer. nvcc assumes that a pointer stays within its object.
template <class T> __device__ inline T *moved(T *pointer, unsigned long elements) {
  return reinterpret_cast<T *>(reinterpret_cast<unsigned long>(pointer) + elements * sizeof(T));
}

} // namespace wrapping

// -ftrapv.
namespace trapping {

// It overflowed if the result's sign differs from that of both operands.
template <class T> __device__ inline T add(T a, T b) {
  T sum = wrapping::add(a, b);
  if (((a ^ sum) & (b ^ sum)) < 0) kpar::abort();
  return sum;
}

template <class T> __device__ inline T subtract(T a, T b) {
  T difference = wrapping::subtract(a, b);
  if (((a ^ b) & (a ^ difference)) < 0) kpar::abort();
  return difference;
}

// Division by -1 could overflow itself.
template <class T> __device__ inline T multiply(T a, T b) {
  if (a == -1) return subtract(T(0), b);
  T product = wrapping::multiply(a, b);
  if (a != 0 && product / a != b) kpar::abort();
  return product;
}

} // namespace trapping

// Clang's -fno-strict-float-cast-overflow: the nearest integer that T has, and 0 for a NaN.
template <class T, class Real> __device__ inline T saturated(Real x) {
  constexpr bool is_signed = T(-1) < 0;
  constexpr T most = T(traits::bits<T>(-1) >> is_signed), least = T(~most);
  if (x != x) return 0;
  return x >= Real(most) ? most : x <= Real(least) ? least : T(x);
}

} // namespace kpar

#endif
