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
  static constexpr unsigned Free = ~0U;
  static constexpr unsigned long RunBytes = Slots * sizeof(T);

  unsigned owners[Slots]; // in which run of so many bytes the element lies
  T sums[Slots];

  // Runs count from well below some other memory of the device, so that 31 bits reach all that is
  // near.
  static KPAR_INLINE unsigned long origin(const kpar_grid &grid) {
    return (reinterpret_cast<unsigned long>(grid.ticket) / RunBytes - (1UL << 30)) * RunBytes;
  }

  // All threads of the block call this, and close.
  KPAR_INLINE void open() {
    for (unsigned slot = threadIdx.x; slot < Slots; slot += blockDim.x)
      owners[slot] = Free, sums[slot] = T(-0.0);
    __syncthreads();
  }

  KPAR_INLINE void add(const kpar_grid &grid, T *element, T amount) {
    unsigned long offset = reinterpret_cast<unsigned long>(element) - origin(grid);
    unsigned slot = unsigned(offset) / sizeof(T) % Slots, run = offset / RunBytes;
    unsigned owner = *static_cast<volatile unsigned *>(&owners[slot]);
    bool is_near = offset < RunBytes << 31;
    if (is_near && (owner == run || (owner == Free && takes(slot, run))))
      atomic_add(&sums[slot], amount);
    else
      atomic_add(element, amount);
  }

  KPAR_INLINE bool takes(unsigned slot, unsigned run) {
    unsigned owner = atomicCAS(&owners[slot], Free, run);
    return owner == Free || owner == run;
  }

  KPAR_INLINE void subtract(const kpar_grid &grid, T *element, T amount) {
    if constexpr (traits::is_floating<T>)
      add(grid, element, -amount);
    else
      add(grid, element, T(0 - traits::bits<T>(amount)));
  }

  KPAR_INLINE void close(const kpar_grid &grid) {
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < Slots; slot += blockDim.x) {
      auto *run = reinterpret_cast<T *>(origin(grid) + owners[slot] * RunBytes);
      if (owners[slot] != Free) atomic_add(run + slot, sums[slot]);
    }
  }
};

} // namespace kpar

#endif
