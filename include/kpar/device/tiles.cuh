// Runs a tile of points in step; translator/optimise/tiles.c says when.
//
// The block fetches `Depth` steps' operands for each row and column into shared memory. While it
// uses those, it fetches the next ones, into registers and then into a second buffer.
#ifndef KPAR_DEVICE_TILES_CUH
#define KPAR_DEVICE_TILES_CUH

#include "loops.cuh"

namespace kpar {

// The rows or the columns of a tile: `Size` lines, which count through `Rank` axes of the grid.
template <class Operands_, int Rank_, int Size_, int Own_, bool RunsDeep> struct side {
  using Operands = Operands_;
  static constexpr int Rank = Rank_, Size = Size_, Own = Own_, Threads = Size / Own;

  // A thread's lines come in runs that one instruction can read.
  static constexpr int Widest = 16 % sizeof(Operands) ? 1 : 16 / sizeof(Operands);
  static constexpr int Run = Widest < Own ? Widest : Own;
  struct alignas(Run > 1 ? Run * sizeof(Operands) : alignof(Operands)) run {
    Operands at[Run];
  };

  static KPAR_INLINE unsigned line_of(unsigned thread, int own) {
    return (own / Run * Threads + thread) * Run + own % Run;
  }

  // Neighbouring threads fetch neighbours in memory.
  template <int Depth> static KPAR_INLINE unsigned fetched_line(unsigned number) {
    return RunsDeep ? number / Depth : number % Size;
  }
  template <int Depth> static KPAR_INLINE unsigned fetched_step(unsigned number) {
    return RunsDeep ? number % Depth : number / Size;
  }
};

// One side of one tile, whose axes start at `Axis`.
template <class Side, int Axis, int Depth, int Threads> struct panel {
  using Operands = typename Side::Operands;
  static constexpr int Loads = Side::Size * Depth / Threads;
  static_assert(Loads * Threads == Side::Size * Depth);

  struct room {
    typename Side::run operands[2][Depth][Side::Size / Side::Run + 1];
    int needed[Side::Size], some_needed; // lines, if a tile may have gaps
  };

  room &shared;
  unsigned length, first; // of all lines
  unsigned lines[Loads];  // that this thread fetches
  Operands next[Loads];

  // Leaves the quotient in `tile`.
  KPAR_INLINE void start(const kpar_grid &grid, unsigned long &tile) {
    length = 1;
#pragma unroll
    for (int d = 0; d < Side::Rank; d++) length *= unsigned(grid.counts[Axis + d]);
    unsigned across = (length - 1) / Side::Size + 1;
    first = unsigned(tile % across) * Side::Size;
    tile /= across;
  }

  template <int Rank>
  KPAR_INLINE void place(const kpar_grid &grid, point<Rank> &at, unsigned line) {
    unsigned long rest = first + line;
#pragma unroll
    for (int d = Side::Rank - 1; d > 0; d--) at.k[Axis + d] = divide(rest, grid.across[Axis + d]);
    at.k[Axis] = rest;
  }

  KPAR_INLINE bool has(unsigned line) const { return first + line < length; }

  KPAR_INLINE void forget_needs() {
    for (unsigned line = threadIdx.x; line < Side::Size; line += Threads) shared.needed[line] = 0;
    if (!threadIdx.x) shared.some_needed = 0;
  }

  KPAR_INLINE void need(unsigned line) {
    atomicMax(&shared.needed[line], 1);
    atomicMax(&shared.some_needed, int(line));
  }

  // In place of a line that no point needs, it takes one that some point does. So it touches only
  // what the serial loop would.
  template <bool HasGaps> KPAR_INLINE void choose_lines() {
#pragma unroll
    for (int q = 0; q < Loads; q++) {
      unsigned line = Side::template fetched_line<Depth>(q * Threads + threadIdx.x);
      if constexpr (HasGaps)
        lines[q] = shared.needed[line] ? line : shared.some_needed;
      else
        lines[q] = has(line) ? line : 0;
    }
  }

  template <int Rank, class Fetch>
  KPAR_INLINE void fetch(const kpar_grid &grid, point<Rank> at, unsigned done, unsigned depth,
                         Fetch &load) {
#pragma unroll
    for (int q = 0; q < Loads; q++) {
      unsigned step = done + Side::template fetched_step<Depth>(q * Threads + threadIdx.x);
      place(grid, at, lines[q]);
      load(at, step < depth ? step : depth - 1, next[q]);
    }
  }

  KPAR_INLINE void publish(int buffer) {
#pragma unroll
    for (int q = 0; q < Loads; q++) {
      unsigned number = q * Threads + threadIdx.x;
      auto *row = shared.operands[buffer][Side::template fetched_step<Depth>(number)];
      reinterpret_cast<Operands *>(row)[Side::template fetched_line<Depth>(number)] = next[q];
    }
  }

  KPAR_INLINE void read(int buffer, int step, unsigned thread, Operands (&own)[Side::Own]) const {
#pragma unroll
    for (int r = 0; r < Side::Own / Side::Run; r++) {
      const typename Side::run run = shared.operands[buffer][step][r * Side::Threads + thread];
#pragma unroll
      for (int i = 0; i < Side::Run; i++) own[r * Side::Run + i] = run.at[i];
    }
  }
};

template <int Rank, class Rows, class Columns, class State, int Depth, bool HasGaps> struct tiling {
  static constexpr int Threads = Rows::Threads * Columns::Threads;
  static constexpr int ColumnAxis = Rank - Columns::Rank, RowAxis = ColumnAxis - Rows::Rank;
  using row_panel = panel<Rows, RowAxis, Depth, Threads>;
  using column_panel = panel<Columns, ColumnAxis, Depth, Threads>;
  static_assert(Rows::Own * Columns::Own <= 64);

  const kpar_grid &grid;
  row_panel rows;
  column_panel columns;
  point<Rank> corner;
  State states[Rows::Own][Columns::Own];
  unsigned long reached; // a bit for each of the thread's points

  static KPAR_INLINE unsigned y() { return threadIdx.x / Columns::Threads; }
  static KPAR_INLINE unsigned x() { return threadIdx.x % Columns::Threads; }
  static KPAR_INLINE unsigned long bit(int r, int c) { return 1UL << (r * Columns::Own + c); }

  KPAR_INLINE void find(unsigned long tile) {
    columns.start(grid, tile);
    rows.start(grid, tile);
#pragma unroll
    for (int d = RowAxis - 1; d > 0; d--) corner.k[d] = divide(tile, grid.across[d]);
    if (RowAxis) corner.k[0] = tile;
  }

  template <class Visit> KPAR_INLINE void each_own(Visit visit) {
#pragma unroll
    for (int r = 0; r < Rows::Own; r++) {
#pragma unroll
      for (int c = 0; c < Columns::Own; c++) {
        unsigned row = Rows::line_of(y(), r), column = Columns::line_of(x(), c);
        point<Rank> at = corner;
        rows.place(grid, at, row);
        columns.place(grid, at, column);
        if (rows.has(row) && columns.has(column)) visit(at, r, c);
      }
    }
  }

  // Returns whether any point of the tile has reached the loop.
  KPAR_INLINE bool agree_on_needs() {
    rows.forget_needs(), columns.forget_needs();
    if (!__syncthreads_or(reached != 0)) return false;
    unsigned long one_row = (1UL << Columns::Own) - 1, one_column = 0;
#pragma unroll
    for (int r = 0; r < Rows::Own; r++) {
      one_column |= bit(r, 0);
      if (reached & one_row << r * Columns::Own) rows.need(Rows::line_of(y(), r));
    }
#pragma unroll
    for (int c = 0; c < Columns::Own; c++)
      if (reached & one_column << c) columns.need(Columns::line_of(x(), c));
    __syncthreads();
    return true;
  }

  template <class Step> KPAR_INLINE void take_step(int buffer, unsigned done, int k, Step &step) {
    typename Rows::Operands of_row[Rows::Own];
    typename Columns::Operands of_column[Columns::Own];
    rows.read(buffer, k, y(), of_row);
    columns.read(buffer, k, x(), of_column);
#pragma unroll
    for (int r = 0; r < Rows::Own; r++) {
#pragma unroll
      for (int c = 0; c < Columns::Own; c++) step(done + k, states[r][c], of_row[r], of_column[c]);
    }
  }

  template <class FetchRow, class FetchColumn, class Step>
  KPAR_INLINE void take_steps(unsigned depth, FetchRow &fetch_row, FetchColumn &fetch_column,
                              Step &step) {
    rows.template choose_lines<HasGaps>(), columns.template choose_lines<HasGaps>();
    rows.fetch(grid, corner, 0, depth, fetch_row);
    columns.fetch(grid, corner, 0, depth, fetch_column);
    unsigned done = 0;
    int buffer = 0;
#pragma unroll 1
    for (;; done += Depth, buffer ^= 1) {
      rows.publish(buffer), columns.publish(buffer);
      __syncthreads();
      if (done + Depth > depth) break;
      rows.fetch(grid, corner, done + Depth, depth, fetch_row);
      columns.fetch(grid, corner, done + Depth, depth, fetch_column);
#pragma unroll
      for (int k = 0; k < Depth; k++) take_step(buffer, done, k, step);
    }
#pragma unroll 1
    for (int k = 0; done + k < depth; k++) take_step(buffer, done, k, step);
  }

  template <class Start, class FetchRow, class FetchColumn, class Step, class Finish>
  static KPAR_INLINE void run(const kpar_grid &grid, unsigned depth, Start start,
                              FetchRow fetch_row, FetchColumn fetch_column, Step step,
                              Finish finish) {
    __shared__ typename row_panel::room row_room;
    __shared__ typename column_panel::room column_room;
    tiling own = {grid, {row_room}, {column_room}};
    own.find(blockIdx.x);
    own.each_own([&](const point<Rank> &at, int r, int c) KPAR_LAMBDA {
      int has_reached = 0;
      start(at, own.states[r][c], has_reached);
      if (has_reached) own.reached |= bit(r, c);
    });
    if (HasGaps && !own.agree_on_needs()) return;
    if (depth) own.take_steps(depth, fetch_row, fetch_column, step);
    own.each_own([&](const point<Rank> &at, int r, int c) KPAR_LAMBDA {
      if (!HasGaps || own.reached & bit(r, c)) finish(at, own.states[r][c]);
    });
  }
};

} // namespace kpar

#endif
