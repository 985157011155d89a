// A loop that some lanes of a warp share. Trip k goes to lane k modulo their number, and each lane
// fetches the operands of `Unroll` trips before it uses any. All the lanes make each call, and the
// loop has at least one trip.
#ifndef KPAR_DEVICE_LANES_CUH
#define KPAR_DEVICE_LANES_CUH

#include "loops.cuh"

namespace kpar {

KPAR_INLINE group lanes_of_point(const kpar_grid &grid) {
  return {{threadIdx.x & (grid.team_threads - 1), grid.team_threads}, false};
}

// Past the last trip, a lane fetches that one again.
template <int Unroll, class Count, class Operands, class Fetch>
KPAR_INLINE void fetch_round(const group &lanes, Count done, Count left,
                             Operands (&operands)[Unroll], Fetch &fetch) {
#pragma unroll
  for (unsigned u = 0; u < Unroll; u++) {
    Count own = u * lanes.size + lanes.rank;
    fetch(done + (own < left ? own : left - 1), operands[u]);
  }
}

template <int Unroll, class Operands, class Count, class Fetch, class Compute>
KPAR_INLINE void share(const group &lanes, Count left, Fetch fetch, Compute compute) {
  Operands operands[Unroll];
  Count done = 0, round = Unroll * lanes.size;
  if constexpr (Unroll > 1) {
#pragma unroll 1
    for (; left >= round; left -= round, done += round) {
#pragma unroll
      for (unsigned u = 0; u < Unroll; u++) fetch(done + u * lanes.size + lanes.rank, operands[u]);
#pragma unroll
      for (unsigned u = 0; u < Unroll; u++)
        compute(done + u * lanes.size + lanes.rank, operands[u]);
    }
  }
#pragma unroll 1
  for (; left; left -= left < round ? left : round, done += round) {
    fetch_round(lanes, done, left, operands, fetch);
#pragma unroll
    for (unsigned u = 0; u < Unroll; u++)
      if (u * lanes.size + lanes.rank < left)
        compute(done + u * lanes.size + lanes.rank, operands[u]);
  }
}

// Each lane of the group gets `Bytes`. The gap after a group keeps it off the next one's banks.
template <unsigned Bytes> KPAR_INLINE char *room_for_terms(const kpar_grid &grid) {
  __shared__ __align__(16) char room[KPAR_LANE_BLOCK * (Bytes + 16)];
  return room + (threadIdx.x >> grid.team_shift) * (grid.team_threads * Bytes + 16);
}

template <int Unroll, class Terms, class Fold>
KPAR_INLINE void fold_terms(const Terms *terms, unsigned count, Fold &fold) {
  struct alignas(Unroll * sizeof(Terms) % 16 ? alignof(Terms) : 16) run {
    Terms at[Unroll];
  };
  unsigned next = 0;
#pragma unroll 2
  for (; next + Unroll <= count; next += Unroll) {
    const run own = *reinterpret_cast<const run *>(terms + next);
#pragma unroll
    for (const Terms &each : own.at) fold(each);
  }
#pragma unroll 1
  for (; next < count; next++) fold(terms[next]);
}

// The lanes work out a round of terms together. Then each folds them all, from left to right, while
// the next round's operands are on their way. So every lane ends with the serial loop's bits.
template <int Unroll, bool MayRepeat, class Operands, class Terms, class Count, class Fetch,
          class Compute, class Fold>
KPAR_INLINE void fold_in_order(const group &lanes, char *room, Count left, Fetch fetch,
                               Compute compute, Fold fold) {
  Terms *terms = reinterpret_cast<Terms *>(room);
  Operands operands[Unroll];
  Count done = 0, round = Unroll * lanes.size;
  fetch_round(lanes, done, left, operands, fetch);
#pragma unroll 1
  do {
    unsigned count = left < round ? left : round;
#pragma unroll
    for (unsigned u = 0; u < Unroll; u++) {
      unsigned own = u * lanes.size + lanes.rank;
      if (!MayRepeat && own >= count) continue;
      Terms made;
      compute(done + (own < count ? own : count - 1), operands[u], made);
      terms[own] = made;
    }
    left -= count, done += count;
    if (left) fetch_round(lanes, done, left, operands, fetch);
    lanes.sync();
    fold_terms<Unroll>(terms, count, fold);
    lanes.sync();
  } while (left);
}

// The join must commute, so that all lanes get the same bits.
template <class T, class Join> KPAR_INLINE void join_lanes(const group &lanes, T &own, Join join) {
#pragma unroll
  for (unsigned distance = 1; distance < KPAR_WARP; distance *= 2)
    if (distance < lanes.size) join(own, lanes.warp().read(own, lanes.rank ^ distance));
}

// Of 0.0 and -0.0, the serial loop keeps whichever comes first.
template <bool Greatest, class T>
KPAR_INLINE void join_first_extreme(const group &lanes, T &own, unsigned long found_at) {
  struct find {
    T value;
    unsigned long trip;
  } first = {own, found_at};
  join_lanes(lanes, own, [](T &into, T from) {
    if (Greatest ? from > into : from < into) into = from;
  });
  if (own != 0) return;
  join_lanes(lanes, first, [](find &into, find from) {
    if (from.value == 0 && (into.value != 0 || from.trip < into.trip)) into = from;
  });
  own = first.value;
}

} // namespace kpar

#endif
