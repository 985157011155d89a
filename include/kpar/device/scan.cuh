// Scans. A body runs twice for each iteration: from the identity, to find what the iteration adds,
// and then from its prefix, with its final statements.
#ifndef KPAR_DEVICE_SCAN_CUH
#define KPAR_DEVICE_SCAN_CUH

#include "loops.cuh"
#include "reduce.cuh"

namespace kpar {

// A scan inside a team, by all threads of the group. They all get the total.
template <class P, class Body>
KPAR_INLINE void scan_group(const group &threads, unsigned long trips, const P &identity, P &total,
                            Body body) {
  for (unsigned long base = 0; base < trips; base += threads.size) {
    point<1> at = {{base + threads.rank}, {0}, 0};
    P own = identity, prefix = total, round;
    if (at.k[0] < trips) body(at, own, false);
    prefix.join(threads.scan(own, identity, round));
    if (at.k[0] < trips) body(at, prefix, true);
    total.join(round);
  }
}

// What a tile tells later ones. Every word carries the tag, so no fence is needed to read it whole.
template <class P> struct tile_result {
  enum tag : unsigned { nothing, own_sum, inclusive };
  static constexpr int words = KPAR_TAGGED_WORDS(sizeof(P));
  volatile unsigned long word[words];

  KPAR_INLINE void publish(const P &value, tag what) { store_tagged(word, value, what); }

  KPAR_INLINE tag await(P &value) const {
    unsigned parts[words], what, mixed;
    do {
      unsigned long seen[words];
#pragma unroll
      for (int w = 0; w < words; w++) seen[w] = word[w];
      what = unsigned(seen[0] >> 32);
      mixed = 0;
#pragma unroll
      for (int w = 0; w < words; w++) {
        parts[w] = unsigned(seen[w]);
        mixed |= unsigned(seen[w] >> 32) ^ what;
      }
    } while (what == nothing || mixed);
    ::memcpy(&value, parts, sizeof(P));
    return tag(what);
  }
};

// Decoupled look-back (Merrill and Garland, 2016), by the first warp; its first lane gets the join
// of all earlier tiles. It finds the nearest tile whose inclusive result is out and joins the sums
// after it from left to right. Each inclusive result is such a fold too, so the bits are the same
// whichever tile it finds. `seen` has room for `Reach` values.
template <int Reach, class P> KPAR_INLINE P look_back(const tile_result<P> *results, P *seen) {
  unsigned distance = 0, found = 0;
  // In a long scan the tiles just before are still at work, and polling them would only slow them.
  if (blockIdx.x >= 4 * Reach) __nanosleep(KPAR_SCAN_PAUSE);
  for (;; distance = (distance + KPAR_WARP) % Reach) {
    bool inclusive = false;
    if (distance + lane() < blockIdx.x)
      inclusive = results[blockIdx.x - 1 - distance - lane()].await(seen[distance + lane()]) ==
                  tile_result<P>::inclusive;
    found = __ballot_sync(~0U, inclusive);
    if (found) break;
  }
  __syncwarp();
  distance += unsigned(__ffs(int(found))) - 1;
  P prefix = seen[distance];
  if (lane() == 0) {
#pragma unroll 8
    while (distance-- > 0) prefix.join(seen[distance]);
  }
  return prefix;
}

// A block's share of a scan. Iterations go to lanes in turn, so that memory is read in whole lines.
// Their sums pass through shared memory, where each thread scans a run of neighbours.
template <bool Light, class P> struct scan_tile {
  static constexpr int threads = KPAR_SCAN_THREADS(sizeof(P));
  static constexpr int items = KPAR_SCAN_ITEMS(sizeof(P), Light);

  P *cells = reinterpret_cast<P *>(kpar_shared + KPAR_EXCHANGE_BYTES(sizeof(P)));
  unsigned in_block = (threadIdx.x - lane()) * items + lane();
  unsigned long first = static_cast<unsigned long>(blockIdx.x) * threads * items + in_block;

  KPAR_INLINE P &cell(int item) const {
    unsigned at = in_block + item * KPAR_WARP;
    return cells[at + at / items];
  }

  template <class Visit> KPAR_INLINE void each_item(unsigned long trips, Visit visit) const {
    if (Light && blockIdx.x + 1 < gridDim.x) {
#pragma unroll
      for (int item = 0; item < items; item++)
        visit(point<1>{{first}, {item * KPAR_WARP}, 0}, cell(item), false);
      return;
    }
#pragma unroll 1
    for (int item = 0; item < items; item++) {
      unsigned long k = first + item * KPAR_WARP;
      if (k < trips) visit(point<1>{{k}, {0}, 0}, cell(item), k == trips - 1);
    }
  }

  // Replaces each cell with the join of those before it, and returns the join of all earlier tiles.
  KPAR_INLINE P scan_cells(const kpar_grid &grid, const P &identity, const P &before_loop) const {
    auto *results = reinterpret_cast<tile_result<P> *>(grid.workspace);
    P *run = cells + threadIdx.x * (items + 1), *seen = cells + threads * (items + 1);
    P own = run[0], sum;
#pragma unroll
    for (int item = 1; item < items; item++) own.join(run[item]);
    P before = block().scan(own, identity, sum), prefix = before_loop;
    if (threadIdx.x == 0 && blockIdx.x > 0)
      results[blockIdx.x].publish(sum, tile_result<P>::own_sum);
#pragma unroll
    for (int item = 0; item < items; item++) {
      P added = run[item];
      run[item] = before;
      before.join(added);
    }
    if (threadIdx.x < KPAR_WARP && blockIdx.x > 0) prefix = look_back<threads>(results, seen);
    if (threadIdx.x == 0 && blockIdx.x + 1 < gridDim.x) {
      P inclusive = prefix;
      inclusive.join(sum);
      results[blockIdx.x].publish(inclusive, tile_result<P>::inclusive);
    }
    block().broadcast(prefix);
    return prefix;
  }
};

// A scan kernel, one tile a block. `total` holds the value before the loop. Returns true in the
// thread that ran the last iteration, which finds the value after the loop there.
template <bool Light, class P, class Body>
KPAR_INLINE bool scan_grid(const kpar_grid &grid, const P &identity, P &total, Body body) {
  scan_tile<Light, P> tile;
  if (blockIdx.x + 1 == gridDim.x)
    for (int item = 0; item < tile.items; item++) tile.cell(item) = identity;
  tile.each_item(grid.counts[0], [&](const point<1> &at, P &cell, bool) KPAR_LAMBDA {
    P own = identity;
    body(at, own, false);
    cell = own;
  });
  __syncwarp();
  const P prefix = tile.scan_cells(grid, identity, total);
  bool ran_last = false;
  tile.each_item(grid.counts[0], [&](const point<1> &at, P &cell, bool last) KPAR_LAMBDA {
    P own = prefix;
    own.join(cell);
    body(at, own, true);
    if (last) total = own;
    ran_last |= last;
  });
  return ran_last;
}

} // namespace kpar

#endif
