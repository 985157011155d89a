// A block's cache of atomic sums, in shared memory.
//
// A slot belongs to the first element that comes to it, and any other goes straight to its place.
// So it needs no bounds: a small table fits whole, and of a large one the busiest elements are
// likely to.
#ifndef KPAR_DEVICE_BINS_CUH
#define KPAR_DEVICE_BINS_CUH

#include "atomic.cuh"
#include "group.cuh"

namespace kpar {

template <class T, unsigned Slots> struct bins {
  unsigned long long owners[Slots];
  T sums[Slots];

  // All threads of the block call this, and close.
  KPAR_INLINE void open() {
    for (unsigned slot = threadIdx.x; slot < Slots; slot += blockDim.x)
      owners[slot] = 0, sums[slot] = T(-0.0);
    __syncthreads();
  }

  KPAR_INLINE void add(T *element, T amount) {
    auto address = reinterpret_cast<unsigned long long>(element);
    unsigned slot = address / sizeof(T) % Slots;
    auto owner = *static_cast<volatile unsigned long long *>(&owners[slot]);
    if (!owner) owner = atomicCAS(&owners[slot], 0ULL, address);
    if (owner == address || !owner)
      atomic_add(&sums[slot], amount);
    else
      atomic_add(element, amount);
  }

  KPAR_INLINE void subtract(T *element, T amount) {
    if constexpr (traits::is_floating<T>)
      add(element, -amount);
    else
      add(element, T(0 - traits::bits<T>(amount)));
  }

  KPAR_INLINE void close() {
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < Slots; slot += blockDim.x)
      if (owners[slot]) atomic_add(reinterpret_cast<T *>(owners[slot]), sums[slot]);
  }
};

} // namespace kpar

#endif
