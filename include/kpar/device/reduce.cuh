// Finishes a reduction in the kernel that made it: the last block to arrive joins the others'
// results, in the order of the blocks. All threads of a block make each call, but for those that
// store a result.
#ifndef KPAR_DEVICE_REDUCE_CUH
#define KPAR_DEVICE_REDUCE_CUH

#include "group.cuh"
#include "traits.cuh"

namespace kpar {

template <class T, int N> struct values {
  T at[N];
};

// Leaves the block's result in `own`.
template <class P> KPAR_INLINE void publish_partial(const kpar_grid &grid, P &own) {
  __syncthreads(); // small teams may still be at work
  own = block().reduce(own);
  if (threadIdx.x == 0 && gridDim.x > 1) reinterpret_cast<P *>(grid.workspace)[blockIdx.x] = own;
}

// True in the one block that gets here last, which then sees what all the others wrote.
KPAR_INLINE bool last_block(const kpar_grid &grid) {
  __syncthreads();
  if (gridDim.x == 1) return true;
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicAdd(grid.ticket, 1U) == gridDim.x - 1;
    if (last) {
      *grid.ticket = 0;
      __threadfence();
    }
  }
  block().broadcast(last);
  return last;
}

template <class P> KPAR_INLINE P fold_partials(const kpar_grid &grid, P identity, P own) {
  if (gridDim.x == 1) return own;
  const P *partials = reinterpret_cast<const P *>(grid.workspace);
  unsigned share = (gridDim.x - 1) / blockDim.x + 1, first = threadIdx.x * share;
  for (unsigned b = first; b < first + share && b < gridDim.x; b++) identity.join(partials[b]);
  return block().reduce(identity);
}

template <class T>
KPAR_INLINE void store_tagged(volatile unsigned long *words, const T &value, unsigned long tag) {
  unsigned parts[KPAR_TAGGED_WORDS(sizeof(T))] = {};
  ::memcpy(parts, &value, sizeof(T));
#pragma unroll
  for (unsigned w = 0; w < KPAR_TAGGED_WORDS(sizeof(T)); w++) words[w] = tag << 32 | parts[w];
}

// Into pinned memory, which the host polls. It then takes the kernel to have ended.
template <class T> KPAR_INLINE void deliver(T *pinned, const traits::undeduced<T> &value) {
  store_tagged(reinterpret_cast<unsigned long *>(pinned), value, 1);
}

// An array that is updated by atomics: in the block's shared memory if the plan gave it room, or
// else in place. The replicas of an element lie side by side, so each lane has its own bank.
template <bool HasRoom, unsigned Replicas, class T, class Start>
KPAR_INLINE T *open_block_copy(char *room, T *target, unsigned long count, Start start) {
  if (!HasRoom && !room) return target;
  T *copy = reinterpret_cast<T *>(room);
  for (unsigned long e = threadIdx.x; e < count * Replicas; e += blockDim.x)
    copy[e] = start(target + e / Replicas);
  __syncthreads();
  return copy;
}

template <unsigned Replicas, class T> KPAR_INLINE T *own_replica(T *copy, T *element) {
  return copy + (unsigned(element - copy) * Replicas + threadIdx.x % Replicas);
}

template <unsigned Replicas, class T, class Merge>
KPAR_INLINE void close_block_copy(T *copy, T *target, unsigned long count, Merge merge) {
  if (copy == target) return;
  __syncthreads();
  for (unsigned long e = threadIdx.x; e < count; e += blockDim.x) {
    T *all = copy + e * Replicas, *first = all + e % Replicas;
    for (unsigned r = 1; r < Replicas; r++) merge(first, all[(e + r) % Replicas]);
    merge(target + e, *first);
  }
}

// An array of which each thread has a copy in global scratch, `place.stride` bytes apart.
template <class T, class Start>
KPAR_INLINE T *open_thread_copy(char *room, T *target, unsigned long count, Start start) {
  T *copy = reinterpret_cast<T *>(room);
  for (unsigned long e = 0; e < count; e++) copy[e] = start(target + e);
  return copy;
}

template <class T> KPAR_INLINE T *copy_at(T *own, const kpar_scratch &place, long threads_on) {
  return reinterpret_cast<T *>(reinterpret_cast<char *>(own) + threads_on * long(place.stride));
}

// Joins the block's copies into its first.
template <class T, class Join>
KPAR_INLINE void close_thread_copies(T *own, const kpar_scratch &place, unsigned long count,
                                     Join join) {
  __syncthreads();
  T *first = copy_at(own, place, -long(threadIdx.x));
  for (unsigned long e = threadIdx.x; e < count; e += blockDim.x)
    for (unsigned t = 1; t < blockDim.x; t++) join(first[e], copy_at(first, place, t)[e]);
}

// In the last block: joins each block's first copy into the target.
template <class T, class Join>
KPAR_INLINE void fold_thread_copies(T *own, const kpar_scratch &place, T *target,
                                    unsigned long count, Join join) {
  T *first = copy_at(own, place, -(long(blockIdx.x) * blockDim.x + threadIdx.x));
  for (unsigned long e = threadIdx.x; e < count; e += blockDim.x)
    for (long b = 0; b < gridDim.x; b++) join(target[e], copy_at(first, place, b * blockDim.x)[e]);
  __syncthreads();
}

} // namespace kpar

#endif
