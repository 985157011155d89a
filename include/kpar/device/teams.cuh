// Teams of a fixed size, whose inner loops have constant lengths.
#ifndef KPAR_DEVICE_TEAMS_CUH
#define KPAR_DEVICE_TEAMS_CUH

#include "ordered.cuh"

namespace kpar {

template <unsigned Size> KPAR_INLINE group fixed_team() {
  return {{threadIdx.x % Size, Size}, Size > KPAR_WARP};
}

// Iteration k goes to thread k modulo `Size`, as with `spread`, but in straight code.
template <unsigned Size, unsigned... Counts> struct turns {
  static constexpr unsigned Trips = (Counts * ...), Count = (Trips - 1) / Size + 1;
  using place = point<sizeof...(Counts)>;

  // Where rows and turns divide each other, a turn only adds constants to the thread's first point.
  static KPAR_INLINE place at(unsigned rank, int turn) {
    constexpr unsigned long counts[] = {Counts...}, row = counts[sizeof...(Counts) - 1];
    constexpr bool is_regular =
        sizeof...(Counts) == 1 || (sizeof...(Counts) == 2 && (Size % row == 0 || row % Size == 0));
    const unsigned long lengths[] = {Counts...};
    place own = numbered(lengths, is_regular ? rank : rank + turn * Size);
    const place ahead = numbered(lengths, is_regular ? turn * Size : 0);
#pragma unroll
    for (unsigned d = 0; d < sizeof...(Counts); d++) own.ahead[d] = int(ahead.k[d]);
    own.order = rank + turn * Size;
    own.turn = turn;
    return own;
  }

  template <class Body> static KPAR_INLINE void take(const group &team, Body body) {
#pragma unroll
    for (unsigned turn = 0; turn < Count; turn++)
      if ((turn + 1) * Size <= Trips || team.rank + turn * Size < Trips) body(at(team.rank, turn));
  }

  template <class P, class Body>
  static KPAR_INLINE void in_order(const group &team, P &own, Body body) {
    const P identity = own;
    P results[Count];
#pragma unroll
    for (P &result : results) result = identity;
    take(team, [&](const place &at) KPAR_LAMBDA { body(at, results[at.turn]); });
    join_steps(team, identity, own, results);
  }
};

} // namespace kpar

#endif
