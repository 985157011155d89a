// `Size` neighbouring lanes of a warp, which run one point together and share its inner loops. All
// of them make each call.
#ifndef KPAR_DEVICE_LANES_CUH
#define KPAR_DEVICE_LANES_CUH

#include "ordered.cuh"

namespace kpar {

template <unsigned Size, unsigned TermBytes> struct lanes {
  unsigned rank = threadIdx.x % Size;

  KPAR_INLINE segment own() const {
    return Size == KPAR_WARP ? segment{rank, Size, ~0U} : segment::of(rank, Size);
  }
  KPAR_INLINE void sync() const {
    if (Size > 1) __syncwarp(own().mask);
  }

  template <int Rank, class Body> KPAR_INLINE void each(const kpar_grid &grid, Body body) const {
    constexpr unsigned long groups = KPAR_LANE_BLOCK / Size;
    for (unsigned long tile = blockIdx.x * groups + threadIdx.x / Size; tile < grid.tiles;
         tile += gridDim.x * groups)
      body(tile_at<Rank>(grid, tile));
  }

  // Trip k goes to lane k modulo `Size`. The loop has at least one.
  template <int Unroll, class Operands, class Count, class Fetch, class Compute>
  KPAR_INLINE void share(Count trips, Fetch fetch, Compute compute) const {
    in_rounds<Unroll, Operands>(trips, fetch, compute, [](unsigned) {});
  }

  // The lanes work out a round of terms together. Then each folds them all, from left to right, so
  // every one ends with the serial loop's bits.
  template <int Unroll, class Operands, class Terms, class Count, class Fetch, class Compute,
            class Fold>
  KPAR_INLINE void fold_in_order(Count trips, Fetch fetch, Compute compute, Fold fold) const {
    if constexpr (Size == 1)
      return share<Unroll, Operands>(
          trips, fetch, [&](Count trip, int ahead, const Operands &operands) KPAR_LAMBDA {
            Terms made;
            compute(trip, ahead, operands, made);
            fold(made);
          });
    Terms *terms = reinterpret_cast<Terms *>(room());
    auto make = [&](Count trip, int ahead, const Operands &operands) KPAR_LAMBDA {
      Terms made;
      compute(trip, ahead, operands, made);
      terms[rank + ahead] = made;
    };
    in_rounds<Unroll, Operands>(trips, fetch, make, [&](unsigned count) KPAR_LAMBDA {
      sync();
      fold_terms<Unroll * Size>(terms, count, fold);
      sync();
    });
  }

  // The join must commute, so that all lanes get the same bits.
  template <class T, class Join> KPAR_INLINE void join(T &value, Join join_into) const {
#pragma unroll
    for (unsigned distance = 1; distance < Size; distance *= 2)
      join_into(value, own().read(value, rank ^ distance));
  }

  // Of 0.0 and -0.0, the serial loop keeps whichever comes first.
  template <bool Greatest, class T>
  KPAR_INLINE void join_first_extreme(T &value, unsigned long found_at) const {
    unsigned long first = value == 0 ? found_at << 1 | is_negative_zero(value) : ~0UL;
    join(value, [](T &into, T from) {
      if (Greatest ? from > into : from < into) into = from;
    });
    if (value != 0) return;
    join(first, [](unsigned long &into, unsigned long from) { into = from < into ? from : into; });
    value = first & 1 ? T(-0.0) : T(0);
  }

private:
  // The gap after a group's room keeps it off the next one's banks.
  static KPAR_INLINE char *room() {
    constexpr unsigned bytes = Size * TermBytes + 16;
    __shared__ __align__(16) char rooms[KPAR_LANE_BLOCK / Size * bytes];
    return rooms + threadIdx.x / Size * bytes;
  }

  template <int Unroll, class Count, class Visit>
  KPAR_INLINE void each_trip(Count left, Visit visit) const {
    if (Unroll > 1 && left >= Unroll * Size) {
#pragma unroll
      for (int u = 0; u < Unroll; u++) visit(u);
    } else {
#pragma unroll
      for (int u = 0; u < Unroll; u++)
        if (int(u * Size) < int(left < Unroll * Size ? left : Unroll * Size) - int(rank)) visit(u);
    }
  }

  // In a short round, a lane with no trip fetches the last one again. So no branch comes between
  // loads that depend on each other, as those of a sparse row do.
  template <int Unroll, class Operands, class Count, class Fetch>
  KPAR_INLINE void fetch_round(Count trip, Count left, Operands (&operands)[Unroll],
                               Fetch &fetch) const {
    if constexpr (Unroll > 4) {
      each_trip<Unroll>(left, [&](int u) KPAR_LAMBDA { fetch(trip, u * Size, operands[u]); });
    } else if (left) {
#pragma unroll
      for (int u = 0; u < Unroll; u++)
        fetch(u * Size + rank < left ? trip + u * Size : trip - rank + left - 1, 0, operands[u]);
    }
  }

  // Each round's operands are fetched in the round before, so that all are in flight at once, and
  // arrive while that round is folded.
  template <int Unroll, class Operands, class Count, class Fetch, class Compute, class Finish>
  KPAR_INLINE void in_rounds(Count left, Fetch &fetch, Compute &compute, Finish finish) const {
    Operands operands[Unroll];
    Count trip = rank;
    unsigned count = 0;
#pragma unroll 1
    for (;; trip += count) {
      fetch_round(trip, left, operands, fetch);
      if (count) finish(count);
      if (!left) return;
      each_trip<Unroll>(left, [&](int u) KPAR_LAMBDA { compute(trip, u * Size, operands[u]); });
      count = left < Unroll * Size ? left : Unroll * Size;
      left -= count;
    }
  }

  template <unsigned Most, class Terms, class Fold>
  static KPAR_INLINE void fold_terms(const Terms *terms, unsigned count, Fold &fold) {
    struct alignas(4 * sizeof(Terms) % 16 ? alignof(Terms) : 16) run {
      Terms at[4];
    };
    auto fold_run = [&](unsigned first) KPAR_LAMBDA {
      const run own = *reinterpret_cast<const run *>(terms + first);
#pragma unroll
      for (const Terms &each : own.at) fold(each);
    };
    constexpr unsigned Stretch = Most < 64 ? Most : 64;
    unsigned next = 0;
#pragma unroll 1
    for (; next + Stretch <= count; next += Stretch) {
#pragma unroll
      for (unsigned first = 0; first < Stretch; first += 4) fold_run(next + first);
    }
#pragma unroll 1
    for (; next + 4 <= count; next += 4) fold_run(next);
#pragma unroll 1
    for (; next < count; next++) fold(terms[next]);
  }
};

using one_lane = lanes<1, 0>;

// Whether each thread had better take a point of its own. Every warp samples the same points, so
// all agree.
template <int Rank, class Trips>
KPAR_INLINE bool has_short_loops(const kpar_grid &grid, Trips trips) {
  constexpr unsigned Long = KPAR_LONG_ROW * KPAR_WARP;
  unsigned long own = trips(tile_at<Rank>(grid, (grid.tiles - 1) / (KPAR_WARP - 1) * lane()));
  unsigned sum = own < Long ? unsigned(own) : Long;
  lanes<KPAR_WARP, 0>().join(sum, [](unsigned &into, unsigned from) { into += from; });
  return sum < Long;
}

} // namespace kpar

#endif
