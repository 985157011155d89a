// Loops whose partial results must be joined in the order of their iterations.
//
// A group of threads takes neighbouring iterations, one each, step after step. Nearly always each
// thread just joins its result into its own partial one, which loses the order. But if any result
// of a step could show the order, the group first joins all that it holds, then the step's results
// from left to right, and leaves the whole with its first thread. So the threads' partial results,
// joined by rank, always give the serial value.
#ifndef KPAR_DEVICE_ORDERED_CUH
#define KPAR_DEVICE_ORDERED_CUH

#include "loops.cuh"
#include "traits.cuh"

namespace kpar {

template <class T> KPAR_INLINE bool is_negative_zero(T value) {
  return traits::bits_of(value) == traits::bits_of(T(-0.0));
}

template <class T> KPAR_INLINE T note_nan(int &flag, T value) {
  flag |= value != value;
  return value;
}

// Joins the results of some steps into `own`. Every thread of the group calls it.
template <class P, int Steps>
KPAR_INLINE void join_steps(const group &threads, const P &identity, P &own,
                            const P (&results)[Steps]) {
  bool shows_order = false;
#pragma unroll
  for (const P &result : results) shows_order |= result.shows_order();
  if (!threads.any(shows_order)) {
#pragma unroll
    for (const P &result : results) own.join(result);
    return;
  }
  P all = threads.reduce(own);
#pragma unroll
  for (const P &result : results) all.join(threads.reduce(result));
  own = threads.rank ? identity : all;
}

template <int Rank> KPAR_INLINE unsigned long total_trips(const kpar_grid &grid) {
  unsigned long trips = 1;
#pragma unroll
  for (int d = 0; d < Rank; d++) trips *= grid.counts[d] ? grid.counts[d] : 1; // a block has none
  return trips;
}

// Moves on in the serial order. Only the end of a row costs a division.
template <int Rank>
KPAR_INLINE void advance(const kpar_grid &grid, point<Rank> &at, unsigned long iterations) {
  at.order += iterations;
  at.k[Rank - 1] += iterations;
#pragma unroll
  for (int d = Rank - 1; d > 0; d--) {
    if (at.k[d] < grid.counts[d]) break;
    at.k[d - 1] += at.k[d] / grid.counts[d];
    at.k[d] %= grid.counts[d];
  }
}

template <int Rank, class Body>
KPAR_INLINE void each_between(const kpar_grid &grid, unsigned long first, unsigned long end,
                              Body &body) {
  point<Rank> at = {};
#pragma unroll 1
  for (advance(grid, at, first); at.order < end; advance(grid, at, 1)) body(at);
}

// All iterations, on the calling thread.
template <int Rank, class Body> KPAR_INLINE void each_point(const kpar_grid &grid, Body body) {
  each_between<Rank>(grid, 0, total_trips<Rank>(grid), body);
}

// A team kernel. Each team takes one stretch of the iterations.
template <int Rank, class Body>
KPAR_INLINE void each_team_in_order(const kpar_grid &grid, const group &team, Body body) {
  if (team.rank >= team.size) return;
  unsigned long teams = team.whole_block ? 1 : blockDim.x >> grid.team_shift;
  unsigned long share = (grid.tiles - 1) / (gridDim.x * teams) + 1;
  unsigned long first = (blockIdx.x * teams + (threadIdx.x >> grid.team_shift)) * share;
  each_between<Rank>(grid, first, first + share < grid.tiles ? first + share : grid.tiles, body);
}

// A flat kernel. Each warp takes one stretch of the iterations. `own` arrives as the identity.
template <int Rank, int Unroll, class P, class Body>
KPAR_INLINE void each_in_order(const kpar_grid &grid, P &own, Body body) {
  const P identity = own;
  const group warp = {{lane(), KPAR_WARP}, false};
  unsigned long trips = total_trips<Rank>(grid), warps = blockDim.x / KPAR_WARP;
  unsigned long share = ((trips - 1) / (gridDim.x * warps) / KPAR_WARP + 1) * KPAR_WARP;
  unsigned long next = (blockIdx.x * warps + threadIdx.x / KPAR_WARP) * share;
  unsigned long end = next + share < trips ? next + share : trips;
  point<Rank> at = {};
  advance(grid, at, next + lane());
  if constexpr (Unroll > 1) {
#pragma unroll 1
    for (; next + Unroll * KPAR_WARP <= end; next += Unroll * KPAR_WARP) {
      point<Rank> points[Unroll];
      P results[Unroll];
#pragma unroll
      for (int u = 0; u < Unroll; u++, advance(grid, at, KPAR_WARP)) points[u] = at;
#pragma unroll
      for (int u = 0; u < Unroll; u++) body(points[u], results[u] = identity);
      join_steps(warp, identity, own, results);
    }
  }
#pragma unroll 1
  for (; next < end; next += KPAR_WARP, advance(grid, at, KPAR_WARP)) {
    P results[] = {identity};
    if (at.order < end) body(at, results[0]);
    join_steps(warp, identity, own, results);
  }
}

// A loop inside a team, shared out as by `spread`. All of the group call it, but only those that
// `work` run the body.
template <class Count, int Rank, class P, class Body>
KPAR_INLINE void spread_in_order(const group &all, crew threads, bool works, P &own,
                                 const unsigned long (&counts)[Rank], Body body) {
  const P identity = own;
  unsigned long trips = 1;
#pragma unroll
  for (unsigned long count : counts) trips *= count;
#pragma unroll 1
  for (unsigned long next = 0; next < trips; next += threads.size) {
    P results[] = {identity};
    if (works && next + threads.rank < trips)
      body(numbered(counts, Count(next + threads.rank)), results[0]);
    join_steps(all, identity, own, results);
  }
}

} // namespace kpar

#endif
