// Finds the arrays that the launch plan placed, and serves those that it could not know of.
#ifndef KPAR_DEVICE_SCRATCH_CUH
#define KPAR_DEVICE_SCRATCH_CUH

#include "group.cuh"
#include "report.cuh"

namespace kpar {

template <int N> struct places {
  kpar_scratch at[N];
};

// The calling thread's share of a request; null for an optional one that got no room. A level that
// is known here lets the compiler use that memory's own instructions, and the mask, which
// changes nothing, lets it load 16 bytes at once.
template <int Owner, int Level, unsigned long Alignment>
KPAR_INLINE char *place(const kpar_grid &grid, const kpar_scratch &request) {
  unsigned shift = Owner == KPAR_PER_BLOCK    ? 10
                   : Owner == KPAR_PER_TEAM   ? grid.team_shift
                   : Owner == KPAR_PER_THREAD ? grid.vector_shift
                                              : 0;
  unsigned long owner = threadIdx.x >> shift, owners = ((blockDim.x - 1) >> shift) + 1;
  char *at;
  if (Level == KPAR_LEVEL_SHARED ||
      (Level != KPAR_LEVEL_GLOBAL && request.level == KPAR_LEVEL_SHARED))
    at = kpar_shared + (unsigned(request.offset + owner * request.stride) & ~15U);
  else if (Level == KPAR_LEVEL_OPTIONAL)
    return nullptr;
  else
    at = grid.workspace + request.offset + (blockIdx.x * owners + owner) * request.stride;
  return Alignment > 16 ? at + -reinterpret_cast<unsigned long>(at) % Alignment : at;
}

KPAR_INLINE void check_scratch(unsigned long bytes, const kpar_scratch &request, const char *name) {
  if (bytes > request.bytes)
    fail("the array '%s' needs %lu bytes, but its bytes() clause or the launch allowed %lu", name,
         bytes, request.bytes);
}

// A variable-size array of a called function. Other threads soon give back what they hold.
struct heap_array {
  void *data;

  KPAR_INLINE heap_array(unsigned long bytes, const char *name) {
    for (int tries = 0; !(data = ::malloc(bytes ? bytes : 1)); tries++) {
      if (tries == 10000)
        fail("no room for the %lu bytes of '%s'; declare it in the kernel and pass it in", bytes,
             name);
      __nanosleep(100000);
    }
  }
  heap_array(const heap_array &) = delete;
  KPAR_INLINE ~heap_array() { ::free(data); }
};

} // namespace kpar

#endif
