// A stretch of a single loop, which the lanes of a warp share.
#ifndef KPAR_DEVICE_STRETCHES_CUH
#define KPAR_DEVICE_STRETCHES_CUH

#include "lanes.cuh"
#include "traits.cuh"

namespace kpar {

struct stretch {
  unsigned long first;
  unsigned length;

  KPAR_INLINE stretch(const kpar_grid &grid, unsigned long number) {
    length = grid.per_thread * KPAR_WARP;
    first = number * length;
    if (grid.counts[0] - first < length) length = grid.counts[0] - first;
  }

  KPAR_INLINE point<1> at(unsigned trip, int ahead) const { return {{first + trip}, {ahead}, 0}; }
};

// A copy in shared memory of `Bytes` of each iteration's own, which lie `Stride` apart. `Written`
// has a bit for each word that goes back. `Number` tells one such copy from another.
template <int Number, unsigned Stride, unsigned Bytes, unsigned WordBytes, unsigned long Written>
struct staged {
  using word = typename traits::unsigned_of<WordBytes>::type;
  static constexpr unsigned Words = Stride / WordBytes;
  static constexpr unsigned Pitch =
      Words | 1; // so that the lanes' own words lie on different banks

  word *original, *copy;
  unsigned count;

  KPAR_INLINE char *own(unsigned) const { return reinterpret_cast<char *>(copy + lane() * Pitch); }

  template <class Move> KPAR_INLINE void each_word(unsigned long wanted, Move move) const {
#pragma unroll
    for (unsigned q = 0; q < Words; q++) {
      unsigned number = q * KPAR_WARP + lane(), owner = number / Words, place = number % Words;
      if (owner < count && wanted >> place & 1)
        move(q, original[number], copy[owner * Pitch + place]);
    }
  }

  KPAR_INLINE staged(void *start, unsigned count)
      : original(reinterpret_cast<word *>(start)), count(count) {
    constexpr unsigned long used = ~0UL >> (64 - Bytes / WordBytes);
    __shared__ word room[KPAR_LANE_BLOCK * Pitch];
    word loaded[Words];
    copy = room + (threadIdx.x - lane()) * Pitch;
    each_word(used, [&](unsigned q, word &far, word &) KPAR_LAMBDA { loaded[q] = far; });
    __syncwarp();
    each_word(used, [&](unsigned q, word &, word &near) KPAR_LAMBDA { near = loaded[q]; });
    __syncwarp();
  }

  KPAR_INLINE void write_back() const {
    __syncwarp();
    each_word(Written, [](unsigned, word &far, word &near) KPAR_LAMBDA { far = near; });
  }
};

// A copy of a stretch's elements of one or two bytes, which is loaded 16 bytes at a time.
template <unsigned Bytes> struct narrow {
  struct alignas(16) piece {
    unsigned words[4];
  };
  static constexpr unsigned Pieces = KPAR_WARP * KPAR_WARP * Bytes / sizeof(piece) + 1;

  char *first;

  KPAR_INLINE char *own(unsigned trip) const { return first + trip * Bytes; }

  KPAR_INLINE narrow(const void *elements, unsigned count) {
    const char *start = static_cast<const char *>(elements);
    __shared__ piece rooms[KPAR_LANE_BLOCK / KPAR_WARP][Pieces];
    piece *room = rooms[threadIdx.x / KPAR_WARP], loaded[2 * Bytes];
    const unsigned bytes = count * Bytes,
                   gap = -reinterpret_cast<unsigned long>(start) % sizeof(piece);
    const unsigned head = gap < bytes ? gap : bytes, whole = (bytes - head) / sizeof(piece);
    const unsigned tail = head + whole * sizeof(piece) + lane();
    first = reinterpret_cast<char *>(room) + -gap % sizeof(piece);
#pragma unroll
    for (unsigned q = 0; q < 2 * Bytes; q++)
      if (q * KPAR_WARP + lane() < whole)
        loaded[q] = reinterpret_cast<const piece *>(start + head)[q * KPAR_WARP + lane()];
    __syncwarp();
#pragma unroll
    for (unsigned q = 0; q < 2 * Bytes; q++)
      if (q * KPAR_WARP + lane() < whole) room[(gap != 0) + q * KPAR_WARP + lane()] = loaded[q];
    if (lane() < head) first[lane()] = start[lane()];
    if (tail < bytes) first[tail] = start[tail];
    __syncwarp();
  }
};

} // namespace kpar

#endif
