// CUDA's keywords and the stand-in's way to call a kernel. The stand-in nvcc puts this before every
// source. It includes no system header: that is quick, and offers only what a GPU has.
#ifndef STANDIN_PRELUDE_CUH
#define STANDIN_PRELUDE_CUH

#include "../machine.h"

#define __host__
#define __device__
#define __global__
#define __constant__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_assume(condition) ((void)0)
// One host thread runs all of a block's threads. This gathers a module's shared variables in a
// segment of their own, which the device fills with garbage before each block.
#define __shared__ thread_local

using size_t = unsigned long;
using ptrdiff_t = long;
inline constexpr int warpSize = STANDIN_WARP;

inline void *operator new(size_t, void *place) noexcept { return place; }

#include "intrinsics.cuh"
#include "libc.cuh"

namespace standin {

inline __shared__ volatile char first_shared;

constexpr unsigned thread_limit(unsigned threads = STANDIN_MAX_THREADS, unsigned /*blocks*/ = 0) {
  return threads;
}

// Its arguments are evaluated in order when they stand in braces.
template <auto Kernel, class... Parameters> struct call {
  call(const Parameters &...parameters) { Kernel(parameters...); }
};

inline void add_parameter(standin_signature &signature, unsigned size, unsigned alignment) {
  unsigned offset = (signature.bytes + alignment - 1) / alignment * alignment;
  signature.parameters[signature.count++] = {static_cast<unsigned short>(offset),
                                             static_cast<unsigned short>(size)};
  signature.bytes = offset + size;
}

template <auto Kernel, class... Parameters>
void describe(standin_kernel *kernel, void (*)(Parameters...), unsigned max_threads) {
  static_assert(sizeof...(Parameters) <= STANDIN_MAX_PARAMETERS &&
                    (0 + ... + (sizeof(Parameters) + alignof(Parameters) - 1)) <=
                        STANDIN_PARAMETER_BYTES,
                "formal parameter space overflowed");
  first_shared = 0; // the segment exists once it has been touched
  kernel->signature.max_threads = max_threads;
  (add_parameter(kernel->signature, sizeof(Parameters), alignof(Parameters)), ...);
  kernel->run = [](void *const *next) {
    call<Kernel, Parameters...>{*static_cast<const Parameters *>(*next++)...};
  };
}

} // namespace standin

#endif
