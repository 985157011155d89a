// Runs a tile of points in step; translator/optimise/tiles.c says when.
//
// The block fetches `Depth` steps' operands for each row and column into shared memory. While it
// uses those, it fetches the next ones, into registers and then into a second buffer.
#ifndef KPAR_DEVICE_TILES_CUH
#define KPAR_DEVICE_TILES_CUH

#include "loops.cuh"

namespace kpar {

// The rows or the columns of a tile: `Size` lines, which count through `Rank` axes of the grid.
template <class Operands_, int Rank_, int Size_, int Own_, bool RunsDeep_> struct side {
  static constexpr bool RunsDeep = RunsDeep_;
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
template <class Side, int Axis, int Depth, int Threads, bool ForTensorCores> struct panel {
  using Operands = typename Side::Operands;
  static constexpr int Loads = Side::Size * Depth / Threads;
  static_assert(Loads * Threads == Side::Size * Depth);

  // The gaps keep both the threads that store and those that read on different banks. Tensor cores
  // read single operands, so theirs can lie as they are fetched.
  static constexpr bool KeepsLines = ForTensorCores && Side::RunsDeep;
  static constexpr int Pitch =
      KeepsLines ? Depth + 4 : Side::Size + (ForTensorCores ? 4 : Side::Run);
  struct room {
    alignas(16) Operands operands[2][KeepsLines ? Side::Size : Depth][Pitch];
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

  KPAR_INLINE Operands &at(int buffer, unsigned step, unsigned line) const {
    return KeepsLines ? shared.operands[buffer][line][step] : shared.operands[buffer][step][line];
  }

  KPAR_INLINE void publish(int buffer) {
#pragma unroll
    for (int q = 0; q < Loads; q++) {
      unsigned number = q * Threads + threadIdx.x;
      at(buffer, Side::template fetched_step<Depth>(number),
         Side::template fetched_line<Depth>(number)) = next[q];
    }
  }

  KPAR_INLINE void read(int buffer, int step, unsigned thread, Operands (&own)[Side::Own]) const {
#pragma unroll
    for (int r = 0; r < Side::Own / Side::Run; r++) {
      const auto run = reinterpret_cast<typename Side::run &>(
          at(buffer, step, Side::line_of(thread, r * Side::Run)));
#pragma unroll
      for (int i = 0; i < Side::Run; i++) own[r * Side::Run + i] = run.at[i];
    }
  }
};

template <int Rank, class Rows, class Columns, class State, int Depth, bool HasGaps, bool IsProduct>
struct tiling {
  static constexpr int Threads = Rows::Threads * Columns::Threads;
  static constexpr int ColumnAxis = Rank - Columns::Rank, RowAxis = ColumnAxis - Rows::Rank;
  static_assert(Rows::Own * Columns::Own <= 64);
#if __CUDA_ARCH__ >= 900
  static constexpr bool UsesTensorCores = IsProduct;
#else
  static constexpr bool UsesTensorCores = false;
#endif
  using row_panel = panel<Rows, RowAxis, Depth, Threads, UsesTensorCores>;
  using column_panel = panel<Columns, ColumnAxis, Depth, Threads, UsesTensorCores>;

  const kpar_grid &grid;
  row_panel rows;
  column_panel columns;
  point<Rank> corner;
  State states[Rows::Own][Columns::Own];
  unsigned long reached; // a bit for each of the thread's points

  static KPAR_INLINE unsigned y() { return threadIdx.x / Columns::Threads; }
  static KPAR_INLINE unsigned x() { return threadIdx.x % Columns::Threads; }
  static KPAR_INLINE unsigned long bit(int r, int c) { return 1UL << (r * Columns::Own + c); }

  // Tensor cores take blocks of 8 by 8, in which a lane has two neighbours in one row. A warp has
  // Rows::Own by Columns::Own / 2 of those.
  static constexpr int WarpsAcross = Columns::Threads / 4;
  static KPAR_INLINE unsigned top() {
    return threadIdx.x / KPAR_WARP / WarpsAcross * 8 * Rows::Own;
  }
  static KPAR_INLINE unsigned left() {
    return threadIdx.x / KPAR_WARP % WarpsAcross * 4 * Columns::Own;
  }

  static KPAR_INLINE unsigned own_row(int r) {
    return UsesTensorCores ? top() + r * 8 + lane() / 4 : Rows::line_of(y(), r);
  }
  static KPAR_INLINE unsigned own_column(int c) {
    return UsesTensorCores ? left() + c / 2 * 8 + lane() % 4 * 2 + c % 2 : Columns::line_of(x(), c);
  }

  static KPAR_INLINE tiling in_block(const kpar_grid &grid) {
    __shared__ typename row_panel::room row_room;
    __shared__ typename column_panel::room column_room;
    tiling own = {grid, {row_room}, {column_room}};
    unsigned long tile = blockIdx.x;
    own.columns.start(grid, tile);
    own.rows.start(grid, tile);
#pragma unroll
    for (int d = RowAxis - 1; d > 0; d--) own.corner.k[d] = divide(tile, grid.across[d]);
    if (RowAxis) own.corner.k[0] = tile;
    return own;
  }

  template <class Visit> KPAR_INLINE void each_own(Visit visit) {
#pragma unroll
    for (int r = 0; r < Rows::Own; r++) {
#pragma unroll
      for (int c = 0; c < Columns::Own; c++) {
        unsigned row = own_row(r), column = own_column(c);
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
      if (reached & one_row << r * Columns::Own) rows.need(own_row(r));
    }
#pragma unroll
    for (int c = 0; c < Columns::Own; c++)
      if (reached & one_column << c) columns.need(own_column(c));
    __syncthreads();
    return true;
  }

  template <class Step> KPAR_INLINE void take_step(int buffer, unsigned done, int k, Step &step) {
    typename Rows::Operands of_row[Rows::Own];
    typename Columns::Operands of_column[Columns::Own];
    if constexpr (UsesTensorCores) {
#pragma unroll
      for (int r = 0; r < Rows::Own; r++) of_row[r] = rows.at(buffer, k, own_row(r));
#pragma unroll
      for (int c = 0; c < Columns::Own; c++) of_column[c] = columns.at(buffer, k, own_column(c));
    } else {
      rows.read(buffer, k, y(), of_row);
      columns.read(buffer, k, x(), of_column);
    }
#pragma unroll
    for (int r = 0; r < Rows::Own; r++) {
#pragma unroll
      for (int c = 0; c < Columns::Own; c++) step(done + k, states[r][c], of_row[r], of_column[c]);
    }
  }

  // One fused multiply-add after another, as four calls of take_step would.
  KPAR_INLINE void multiply_four_steps(int buffer, int k) {
#if __CUDA_ARCH__ >= 900
    double a[Rows::Own], b[Columns::Own / 2];
#pragma unroll
    for (int r = 0; r < Rows::Own; r++) a[r] = rows.at(buffer, k + lane() % 4, own_row(r)).m0;
#pragma unroll
    for (int c = 0; c < Columns::Own / 2; c++)
      b[c] = columns.at(buffer, k + lane() % 4, left() + c * 8 + lane() / 4).m0;
#pragma unroll
    for (int r = 0; r < Rows::Own; r += 2) {
#pragma unroll
      for (int c = 0; c < Columns::Own; c += 2)
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
            "{%0,%1,%2,%3};"
            : "+d"(states[r][c].m0), "+d"(states[r][c + 1].m0), "+d"(states[r + 1][c].m0),
              "+d"(states[r + 1][c + 1].m0)
            : "d"(a[r]), "d"(a[r + 1]), "d"(b[c / 2]));
    }
#endif
  }

  template <class Step> KPAR_INLINE void take_round(int buffer, unsigned done, Step &step) {
#pragma unroll
    for (int k = 0; k < Depth; k += UsesTensorCores ? 4 : 1) {
      if constexpr (UsesTensorCores)
        multiply_four_steps(buffer, k);
      else
        take_step(buffer, done, k, step);
    }
  }

  // Beside tensor cores and in deep rounds, the test keeps ptxas from moving a fetch down to where
  // it is needed.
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
      if (!(UsesTensorCores || Depth > 16) || done + Depth < depth) {
        rows.fetch(grid, corner, done + Depth, depth, fetch_row);
        columns.fetch(grid, corner, done + Depth, depth, fetch_column);
      }
      take_round(buffer, done, step);
    }
#pragma unroll 1
    for (int k = 0; done + k < depth; k++) take_step(buffer, done, k, step);
  }

  // Calls the body for each point of the block's tile, with the first column on the first threads.
  template <class Body> static KPAR_INLINE void each_point(const kpar_grid &grid, Body body) {
    tiling own = in_block(grid);
#pragma unroll 1
    for (unsigned n = threadIdx.x; n < Rows::Size * Columns::Size; n += Threads) {
      unsigned row = n % Rows::Size, column = n / Rows::Size;
      point<Rank> at = own.corner;
      own.rows.place(grid, at, row);
      own.columns.place(grid, at, column);
      if (own.rows.has(row) && own.columns.has(column)) body(at);
    }
  }

  template <class Start, class FetchRow, class FetchColumn, class Step, class Finish>
  static KPAR_INLINE void run(const kpar_grid &grid, unsigned depth, Start start,
                              FetchRow fetch_row, FetchColumn fetch_column, Step step,
                              Finish finish) {
    tiling own = in_block(grid);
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
