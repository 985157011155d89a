// Groups of threads that work together: a block, a team, or the vector lanes of a team's thread.
#ifndef KPAR_DEVICE_GROUP_CUH
#define KPAR_DEVICE_GROUP_CUH

#include "../grid.h"

#define KPAR_INLINE __device__ __forceinline__
#define KPAR_LAMBDA __attribute__((always_inline))

#ifndef KPAR_STANDIN
extern __shared__ __align__(16) char kpar_shared[];
#endif

namespace kpar {

KPAR_INLINE unsigned lane() { return threadIdx.x % KPAR_WARP; }

// Neighbouring lanes of one warp. Every one of them makes each call.
struct segment {
  unsigned rank, size, mask;

  static KPAR_INLINE segment of(unsigned rank, unsigned size) {
    return {rank, size, ~0U >> (KPAR_WARP - size) << (lane() - rank)};
  }

  template <class T> KPAR_INLINE T read(const T &value, unsigned from) const {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    ::memcpy(words, const_cast<const void *>(static_cast<const volatile void *>(&value)),
             sizeof(T));
#pragma unroll
    for (unsigned &word : words) word = __shfl_sync(mask, word, int(lane() - rank + from));
    T result;
    ::memcpy(&result, words, sizeof(T));
    return result;
  }

  // The first lane gets the join of all, in order.
  template <class P> KPAR_INLINE P fold(P own) const {
#pragma unroll
    for (unsigned distance = 1; distance < KPAR_WARP; distance *= 2) {
      if (distance >= size) break;
      bool exists = rank + distance < size;
      P later = read(own, exists ? rank + distance : rank);
      if (exists) own.join(later);
    }
    return own;
  }

  // Each lane gets the join of the lanes up to and including itself.
  template <class P> KPAR_INLINE P scan(P own) const {
#pragma unroll
    for (unsigned distance = 1; distance < KPAR_WARP; distance *= 2) {
      if (distance >= size) break;
      P earlier = read(own, rank >= distance ? rank - distance : rank);
      earlier.join(own);
      if (rank >= distance) own = earlier;
    }
    return own;
  }
};

// Threads that take turns at a loop's iterations.
struct crew {
  unsigned rank, size;
};

// A whole block, or a segment. Every thread of it makes each call, and each call is a barrier.
// A block exchanges values through the start of its shared memory.
struct group : crew {
  bool whole_block;

  KPAR_INLINE segment warp() const {
    if (!whole_block) return segment::of(rank, size);
    unsigned rest = size - (rank - lane());
    return segment::of(lane(), rest < KPAR_WARP ? rest : unsigned(KPAR_WARP));
  }

  KPAR_INLINE crew by_threads(const kpar_grid &grid) const {
    return {rank >> grid.vector_shift, size >> grid.vector_shift};
  }

  KPAR_INLINE void sync() const {
    if (whole_block)
      __syncthreads();
    else
      __syncwarp(warp().mask);
  }

  KPAR_INLINE bool any(bool holds) const {
    return whole_block ? __syncthreads_or(holds) : __any_sync(warp().mask, holds);
  }

  // All get the first thread's values.
  template <class... T> KPAR_INLINE void broadcast(T &...values) const {
    if (whole_block) {
      char *slot = kpar_shared;
      if (rank == 0) ((next<T>(slot) = values), ...);
      __syncthreads();
      slot = kpar_shared;
      ((values = next<T>(slot)), ...);
    } else {
      ((values = warp().read(values, 0)), ...);
    }
    sync();
  }

  // All get the join of all, in order.
  template <class P> KPAR_INLINE P reduce(P own) const {
    own = warp().fold(own);
    if (whole_block) {
      P *slots = reinterpret_cast<P *>(kpar_shared);
      if (lane() == 0) slots[rank / KPAR_WARP] = own;
      __syncthreads();
      own = join_slots(slots);
    } else {
      own = warp().read(own, 0);
    }
    sync();
    return own;
  }

  // Each gets the join of the threads before it, and in `total` the join of all.
  template <class P> KPAR_INLINE P scan(P own, const P &identity, P &total) const {
    segment lanes = warp();
    P inclusive = lanes.scan(own), before = identity;
    P in_warp = lanes.read(inclusive, lanes.rank ? lanes.rank - 1 : 0);
    if (whole_block) {
      P *slots = reinterpret_cast<P *>(kpar_shared);
      if (lanes.rank == lanes.size - 1) slots[rank / KPAR_WARP] = inclusive;
      __syncthreads();
      total = slots[0];
      for (unsigned w = 1; w * KPAR_WARP < size; w++) {
        if (w == rank / KPAR_WARP) before = total;
        total.join(slots[w]);
      }
    } else {
      total = lanes.read(inclusive, size - 1);
    }
    sync();
    if (lanes.rank) before.join(in_warp);
    return before;
  }

private:
  // A few are quicker to read than to shuffle, and a short last warp lacks the lanes for that.
  template <class P> KPAR_INLINE P join_slots(const P *slots) const {
    unsigned warps = size / KPAR_WARP;
    if (warps > 4 && size % KPAR_WARP == 0) {
      segment holders = {lane(), warps, ~0U};
      return holders.read(holders.fold(slots[lane() < warps ? lane() : 0]), 0);
    }
    P all = slots[0];
#pragma unroll 1
    for (unsigned w = 1; w * KPAR_WARP < size; w++) all.join(slots[w]);
    return all;
  }

  template <class T> static KPAR_INLINE T &next(char *&slot) {
    T &value = *reinterpret_cast<T *>(slot);
    slot += (sizeof(T) + 15) / 16 * 16;
    return value;
  }
};

KPAR_INLINE group block() { return {{threadIdx.x, blockDim.x}, true}; }

// Small teams share a block. The rank of a thread that only pads one is its size or more.
KPAR_INLINE group team_of(const kpar_grid &grid) {
  return {{threadIdx.x & ((1U << grid.team_shift) - 1), grid.team_threads},
          grid.team_threads > KPAR_WARP};
}

KPAR_INLINE group lanes_of(const kpar_grid &grid) {
  unsigned size = 1U << grid.vector_shift;
  return {{threadIdx.x & (size - 1), size}, false};
}

} // namespace kpar

#endif
