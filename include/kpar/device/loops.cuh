// Gives the iterations of a loop nest to threads. A body is called with the point of each.
#ifndef KPAR_DEVICE_LOOPS_CUH
#define KPAR_DEVICE_LOOPS_CUH

#include "group.cuh"

namespace kpar {

// In loop d the iteration's number is k[d] + ahead[d]; `ahead` is constant in unrolled code.
template <int Rank> struct point {
  unsigned long k[Rank];
  int ahead[Rank];
  unsigned long order; // in the serial nest
  int turn = 0;        // among its thread's iterations, in a team of fixed size
};

// A body for a grid that has the loops in another order. `Place` says where each one went.
template <int... Place, class Body> KPAR_INLINE auto reordered(Body body) {
  return [=](const point<sizeof...(Place)> &at, auto &&...rest) KPAR_LAMBDA {
    return body({{at.k[Place]...}, {at.ahead[Place]...}, at.order}, rest...);
  };
}

// Of the kernel's own loops. A team block has none.
template <int Rank>
KPAR_INLINE bool is_last(const kpar_grid &grid, const point<Rank> &at, int loops) {
  bool last = true;
#pragma unroll
  for (int d = 0; d < Rank; d++) last &= d >= loops || at.k[d] + at.ahead[d] + 1 == grid.counts[d];
  return last;
}

// Unless `original` is null, a private variable is taken from it, and given back at the end.
template <unsigned long Bytes> struct last_value {
  void *own, *original;

  KPAR_INLINE last_value(volatile void *own, volatile void *original)
      : own(const_cast<void *>(own)), original(const_cast<void *>(original)) {
    if (original) ::memcpy(this->own, this->original, Bytes);
  }
  last_value(const last_value &) = delete;
  KPAR_INLINE ~last_value() {
    if (original) ::memcpy(original, own, Bytes);
  }
};

// Returns the remainder, and leaves the quotient in `n`.
KPAR_INLINE unsigned long divide(unsigned long &n, const kpar_divisor &by) {
  unsigned long quotient = (__umul64hi(n, by.magic) + n) >> by.shift;
  unsigned long remainder = n - quotient * by.value;
  n = quotient;
  return remainder;
}

template <int Rank> KPAR_INLINE point<Rank> tile_at(const kpar_grid &grid, unsigned long tile) {
  point<Rank> at = {};
  at.order = tile;
#pragma unroll
  for (int d = Rank - 1; d > 0; d--) at.k[d] = divide(tile, grid.across[d]);
  at.k[0] = tile;
  return at;
}

template <int Rank, class Body>
KPAR_INLINE void visit(const kpar_grid &grid, point<Rank> at, Body &body) {
  at.order = 0;
#pragma unroll
  for (int d = 0; d < Rank; d++) at.order = at.order * grid.counts[d] + at.k[d] + at.ahead[d];
  body(at);
}

// Straight code has several loads in flight at once.
template <int Loop, int Stride, int Unroll, int Rank, class Body>
KPAR_INLINE void visit_several(const kpar_grid &grid, point<Rank> at, Body &body) {
#pragma unroll
  for (int u = 0; u < Unroll; u++) {
    at.ahead[Loop] = u * Stride;
    visit(grid, at, body);
  }
}

// One thread's iterations along one loop.
template <int Loop, int Stride, int Unroll, int Rank, class Body>
KPAR_INLINE void walk(const kpar_grid &grid, point<Rank> at, Body &body) {
  unsigned left = grid.per_thread;
  if constexpr (Unroll > 1) {
#pragma unroll 1
    for (; left >= Unroll && at.k[Loop] + (Unroll - 1) * Stride < grid.counts[Loop];
         left -= Unroll, at.k[Loop] += Unroll * Stride)
      visit_several<Loop, Stride, Unroll>(grid, at, body);
  }
#pragma unroll 1
  for (; left && at.k[Loop] < grid.counts[Loop]; left--, at.k[Loop] += Stride)
    visit(grid, at, body);
}

// The same in a deep nest, where a loop would keep an address in registers for each access. A
// stencil would then need over 32, and leave a quarter of the device's threads unused. So the
// straight code runs once, and the loop for other lengths hides its counter.
template <int Loop, int Rank, class Body>
KPAR_INLINE void walk_deep(const kpar_grid &grid, point<Rank> at, Body &body) {
  if (grid.per_thread == KPAR_DEEP_UNROLL &&
      at.k[Loop] + (KPAR_DEEP_UNROLL - 1) < grid.counts[Loop])
    return visit_several<Loop, 1, KPAR_DEEP_UNROLL>(grid, at, body);
#pragma unroll 1
  for (unsigned left = grid.per_thread; left && at.k[Loop] < grid.counts[Loop];
       left--, at.k[Loop]++) {
#ifndef KPAR_STANDIN
    asm volatile("" : "+l"(at.k[Loop]));
#endif
    visit(grid, at, body);
  }
}

// A block spans the last two loops of a nest, or the last one of a pair, and its threads walk along
// the loop before those, where a stencil finds its neighbours in registers.
template <int Rank, int Unroll, class Body>
KPAR_INLINE void nest_tile(const kpar_grid &grid, unsigned long tile, Body &body) {
  constexpr int x = Rank - 1, y = Rank - 2, z = Rank > 2 ? Rank - 3 : 0;
  point<Rank> at = tile_at<Rank>(grid, tile);
  unsigned rest = threadIdx.x >> grid.x_shift, layers = blockDim.x >> grid.x_shift;
  at.k[x] = (at.k[x] << grid.x_shift) + (threadIdx.x & ((1U << grid.x_shift) - 1)) - grid.x_lead;
  if (at.k[x] >= grid.counts[x]) return;
  if constexpr (Rank > 2) {
    at.k[y] = (at.k[y] << grid.y_shift) + (rest & ((1U << grid.y_shift) - 1));
    if (at.k[y] >= grid.counts[y]) return;
    rest >>= grid.y_shift;
    layers >>= grid.y_shift;
  }
  at.k[z] = (at.k[z] * layers + rest) * grid.per_thread;
  if constexpr (Rank > 2 && Unroll == KPAR_DEEP_UNROLL)
    walk_deep<z>(grid, at, body);
  else
    walk<z, 1, Unroll>(grid, at, body);
}

// A flat kernel. In a single loop each warp takes one stretch, so the stride is a constant whatever
// the block size.
template <int Rank, int Unroll, class Body>
KPAR_INLINE void each(const kpar_grid &grid, Body body) {
  unsigned long tile = blockIdx.x;
  do {
    if constexpr (Rank > 1) {
      nest_tile<Rank, Unroll>(grid, tile, body);
    } else {
      unsigned long first = (tile * blockDim.x + (threadIdx.x - lane())) * grid.per_thread;
      walk<0, KPAR_WARP, Unroll>(grid, point<1>{{first + lane()}, {0}, 0}, body);
    }
    tile += gridDim.x;
  } while (tile < grid.tiles);
}

// A team kernel: all threads of a team call the body with the same point.
template <int Rank, class Body>
KPAR_INLINE void each_team(const kpar_grid &grid, const group &team, Body body) {
  if (team.rank >= team.size) return;
  unsigned long teams = team.whole_block ? 1 : blockDim.x >> grid.team_shift;
  for (unsigned long tile = blockIdx.x * teams + (threadIdx.x >> grid.team_shift);
       tile < grid.tiles; tile += gridDim.x * teams)
    body(tile_at<Rank>(grid, tile));
}

template <class Count, int Rank>
KPAR_INLINE point<Rank> numbered(const unsigned long (&counts)[Rank], Count number) {
  point<Rank> at = {};
  at.order = number;
#pragma unroll
  for (int d = Rank - 1; d > 0; d--) {
    at.k[d] = number % Count(counts[d]);
    number /= Count(counts[d]);
  }
  at.k[0] = number;
  return at;
}

// A loop inside a team. Iteration k goes to thread k modulo their number. `Count` holds the number
// of iterations, but perhaps no more.
template <class Count, int Rank, int Unroll, class Body>
KPAR_INLINE void spread(crew threads, const unsigned long (&counts)[Rank], Body body) {
  Count trips = 1, k = threads.rank;
#pragma unroll
  for (unsigned long count : counts) trips *= Count(count);
  // Past this, one more stride might wrap round.
  const Count safe = Count(0) - Unroll * KPAR_MAX_THREADS - 1;
  if constexpr (Unroll > 1) {
    Count end = sizeof(Count) < 8 && trips > safe ? safe : trips;
#pragma unroll 1
    for (; k + (Unroll - 1) * threads.size < end; k += Unroll * threads.size) {
#pragma unroll
      for (unsigned u = 0; u < Unroll; u++) body(numbered(counts, k + u * threads.size));
    }
  }
#pragma unroll 1
  for (; k < trips; k += threads.size) {
    body(numbered(counts, k));
    if (sizeof(Count) < 8 && trips > safe && trips - k <= threads.size) return;
  }
}

} // namespace kpar

#endif
