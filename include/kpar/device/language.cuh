// What C has and C++ lacks, for the code that the translator prints.
#ifndef KPAR_DEVICE_LANGUAGE_CUH
#define KPAR_DEVICE_LANGUAGE_CUH

#include "arithmetic.cuh"
#include "group.cuh"
#include "traits.cuh"

namespace kpar {

// So that a type is always a prefix to the name that it declares.
template <class T, unsigned long N> using array = T[N];

// The bytes of a type that the device cannot compute with, inside one that it can.
template <unsigned long Bytes, unsigned long Alignment> struct alignas(Alignment) opaque {
  char bytes[Bytes];
};

// An initialiser is printed as this and then a store for each member that it names.
template <class T> KPAR_INLINE void clear(T &object) {
  ::memset(const_cast<void *>(static_cast<volatile void *>(&object)), 0, sizeof object);
}

// Goes round both the pointer and the result of an atomic operation that is not relaxed.
template <class T> KPAR_INLINE T fenced(T value) {
  __threadfence();
  return value;
}

template <class T> KPAR_INLINE T by_value(T value) { return value; }

// Loads 4 or 8 bytes of global memory that the kernel never writes, so the load may pass any store.
template <class T> KPAR_INLINE T invariant(const T &object) {
#ifdef KPAR_STANDIN
  return object;
#else
  typename traits::unsigned_of<sizeof(T)>::type bits;
  if constexpr (sizeof(T) == 4)
    asm("ld.global.nc.b32 %0, [%1];" : "=r"(bits) : "l"(&object));
  else
    asm("ld.global.nc.b64 %0, [%1];" : "=l"(bits) : "l"(&object));
  T value;
  ::memcpy(&value, &bits, sizeof value);
  return value;
#endif
}

// A zero that nvcc's optimiser cannot see through. ptxas can, so it costs nothing.
KPAR_INLINE int hidden_zero() {
  int zero = 0;
#ifndef KPAR_STANDIN
  asm("mov.s32 %0, 0;" : "=r"(zero));
#endif
  return zero;
}

// Keeps nvcc from relating a loop's counter to its bound; emit/cuda_loop_starts.c says why.
template <class T> KPAR_INLINE void hide(T &counter) { counter += hidden_zero(); }
template <class T> KPAR_INLINE void hide(T *&counter) {
  counter = (T *)((char *)counter + hidden_zero());
}

} // namespace kpar

#endif
