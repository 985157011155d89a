// The kernels in Kokkos, on its default execution space, over unmanaged views of the shared data.
#include "bench.h"

#include <Kokkos_Core.hpp>

namespace {

// The whole namespace would make the C math functions of CUDA's headers ambiguous.
using Kokkos::AUTO, Kokkos::DefaultExecutionSpace, Kokkos::LayoutRight, Kokkos::MemoryUnmanaged,
    Kokkos::parallel_for, Kokkos::parallel_reduce, Kokkos::parallel_scan, Kokkos::PerTeam,
    Kokkos::PerThread, Kokkos::single, Kokkos::TeamThreadRange, Kokkos::TeamVectorRange,
    Kokkos::ThreadVectorRange, Kokkos::View;

template <class T> using Array = View<T, DefaultExecutionSpace, MemoryUnmanaged>;
template <class T> using Matrix = View<T **, LayoutRight, DefaultExecutionSpace, MemoryUnmanaged>;
template <class T>
using Scratch = View<T, LayoutRight, DefaultExecutionSpace::scratch_memory_space, MemoryUnmanaged>;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<int>>;
using Teams = Kokkos::TeamPolicy<>;
using Team = const Teams::member_type &;

constexpr bool ON_GPU =
    !Kokkos::SpaceAccessibility<DefaultExecutionSpace, Kokkos::HostSpace>::accessible;

template <class T> Array<T *> array(void *data, long n) { return Array<T *>((T *)data, n); }
template <class T> Matrix<T> square(void *data, long n) { return Matrix<T>((T *)data, n, n); }
Range all(const job *job) { return Range(0, job->n); }

template <class T> void triad(job *job) {
  auto x = array<T>(job->x, job->n), y = array<T>(job->y, job->n), out = array<T>(job->out, job->n);
  parallel_for("triad", all(job), KOKKOS_LAMBDA(int i) { out(i) = x(i) + T(SCALE) * y(i); });
}

template <class T> void sum(job *job) {
  auto x = array<T>(job->x, job->n);
  T total;
  parallel_reduce("sum", all(job), KOKKOS_LAMBDA(int i, T &part) { part += x(i); }, total);
  job->result = total;
}

template <class T> void dot(job *job) {
  auto x = array<T>(job->x, job->n), y = array<T>(job->y, job->n);
  T total;
  parallel_reduce("dot", all(job), KOKKOS_LAMBDA(int i, T &part) { part += x(i) * y(i); }, total);
  job->result = total;
}

template <class T> void scan(job *job) {
  auto x = array<T>(job->x, job->n), out = array<T>(job->out, job->n);
  parallel_scan(
      "scan", all(job), KOKKOS_LAMBDA(int i, T &part, bool final) {
        part += x(i);
        if (final) out(i) = part;
      });
}

void compact(job *job) {
  auto x = array<int>(job->x, job->n), out = array<int>(job->out, job->n);
  int total;
  parallel_scan(
      "compact", all(job),
      KOKKOS_LAMBDA(int i, int &kept, bool final) {
        int keep = x(i) > 0;
        if (final && keep) out(kept) = x(i);
        kept += keep;
      },
      total);
  job->result = total;
}

// An array reduction on the host; atomics on a GPU, where a copy for each thread does not fit.
struct Histogram {
  using value_type = int[];
  int value_count;
  Array<unsigned char *> x;
  Array<int *> bins;
  KOKKOS_FUNCTION void operator()(int i, value_type part) const { part[x(i)]++; }
  KOKKOS_FUNCTION void operator()(int i) const { Kokkos::atomic_inc(&bins(x(i))); }
};

void histogram(job *job) {
  Histogram count{BINS, array<unsigned char>(job->x, job->n), array<int>(job->out, BINS)};
  if constexpr (ON_GPU) {
    Kokkos::deep_copy(DefaultExecutionSpace(), count.bins, 0);
    parallel_for("histogram", all(job), count);
  } else {
    parallel_reduce("histogram", all(job), count, count.bins);
  }
}

// The stencil is symmetric, so each space keeps its own layout and order of iteration.
using Cube = Kokkos::MDRangePolicy<Kokkos::Rank<3>>;

void stencil_over(const job *job, Cube inside) {
  long n = job->n;
  Array<double ***> u((double *)job->x, n, n, n), out((double *)job->out, n, n, n);
  parallel_for(
      "stencil", inside, KOKKOS_LAMBDA(long i, long j, long k) {
        out(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                       u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k);
      });
}

void stencil(job *job) {
  long end = job->n - 1;
  stencil_over(job, Cube({1L, 1L, 1L}, {end, end, end}));
}

// With tiles set by hand.
void stencil_tiled(job *job) {
  long end = job->n - 1;
  stencil_over(job, Cube({1L, 1L, 1L}, {end, end, end},
                         {ON_GPU ? 64L : 1, ON_GPU ? 4L : 16, ON_GPU ? 1 : end}));
}

void matvec(job *job) {
  int n = job->n;
  auto a = square<double>(job->x, n);
  auto y = array<double>(job->y, n), out = array<double>(job->out, n);
  parallel_for(
      "matvec", Teams(n, AUTO), KOKKOS_LAMBDA(Team team) {
        int row = team.league_rank();
        double total;
        parallel_reduce(
            TeamThreadRange(team, n), [&](int j, double &part) { part += a(row, j) * y(j); },
            total);
        single(PerTeam(team), [&] { out(row) = total; });
      });
}

// A team has several rows, and vector lanes share a row.
void spmv(job *job) {
  constexpr int ROWS = 32;
  const int *start = job->start, *column = job->column;
  const double *value = job->value;
  auto x = array<double>(job->x, job->n), out = array<double>(job->out, job->n);
  Teams teams(job->n / ROWS, ON_GPU ? ROWS : 1, ON_GPU ? 8 : 1);
  parallel_for(
      "spmv", teams, KOKKOS_LAMBDA(Team team) {
        int first = team.league_rank() * ROWS;
        parallel_for(TeamThreadRange(team, first, first + ROWS), [&](int row) {
          double total;
          parallel_reduce(
              ThreadVectorRange(team, start[row], start[row + 1]),
              [&](int k, double &part) { part += value[k] * x(column[k]); }, total);
          single(PerThread(team), [&] { out(row) = total; });
        });
      });
}

template <class Memory> Teams with_scratch(Teams teams, int views) {
  return teams.set_scratch_size(0, PerTeam(views * Memory::shmem_size()));
}

void softmax(job *job) {
  using Row = Scratch<float[COLUMNS]>;
  Array<float *> x((float *)job->x, job->n * COLUMNS), out((float *)job->out, job->n * COLUMNS);
  parallel_for(
      "softmax", with_scratch<Row>(Teams(job->n, AUTO), 1), KOKKOS_LAMBDA(Team team) {
        long first = long(team.league_rank()) * COLUMNS;
        auto columns = TeamVectorRange(team, int(COLUMNS));
        Row e(team.team_scratch(0));
        float top, total;
        parallel_reduce(
            columns, [&](int c, float &part) { part = x(first + c) > part ? x(first + c) : part; },
            Kokkos::Max<float>(top));
        parallel_reduce(
            columns, [&](int c, float &part) { part += e(c) = Kokkos::exp(x(first + c) - top); },
            total);
        parallel_for(columns, [&](int c) { out(first + c) = e(c) / total; });
      });
}

// A team for each tile: its threads take rows, and their lanes columns.
Teams tile_teams(long n) {
  return Teams(n / TILE * (n / TILE), ON_GPU ? 8 : 1, ON_GPU ? int(TILE) : 1);
}

template <class Body> KOKKOS_FORCEINLINE_FUNCTION void over_tile(Team team, const Body &body) {
  parallel_for(TeamThreadRange(team, int(TILE)), [&](int i) {
    parallel_for(ThreadVectorRange(team, int(TILE)), [&](int j) { body(i, j); });
  });
}

void transpose(job *job) {
  using Tile = Scratch<double[TILE][TILE + 1]>;
  int across = job->n / TILE;
  auto x = square<double>(job->x, job->n), out = square<double>(job->out, job->n);
  parallel_for(
      "transpose", with_scratch<Tile>(tile_teams(job->n), 1), KOKKOS_LAMBDA(Team team) {
        long top = team.league_rank() / across * TILE, left = team.league_rank() % across * TILE;
        Tile tile(team.team_scratch(0));
        over_tile(team, [&](int i, int j) { tile(i, j) = x(top + i, left + j); });
        team.team_barrier();
        over_tile(team, [&](int i, int j) { out(left + i, top + j) = tile(j, i); });
      });
}

void matmul(job *job) {
  using Tile = Scratch<float[TILE][TILE]>;
  int n = job->n, across = n / TILE;
  auto x = square<float>(job->x, n), y = square<float>(job->y, n), out = square<float>(job->out, n);
  parallel_for(
      "matmul", with_scratch<Tile>(tile_teams(n), 3), KOKKOS_LAMBDA(Team team) {
        long top = team.league_rank() / across * TILE, left = team.league_rank() % across * TILE;
        Tile a(team.team_scratch(0)), b(team.team_scratch(0)), c(team.team_scratch(0));
        for (long step = 0; step < n; step += TILE) {
          over_tile(team, [&](int i, int j) {
            a(i, j) = x(top + i, step + j);
            b(i, j) = y(step + i, left + j);
          });
          team.team_barrier();
          over_tile(team, [&](int i, int j) {
            float total = step ? c(i, j) : 0;
            for (int k = 0; k < TILE; k++) total += a(i, k) * b(k, j);
            c(i, j) = total;
          });
          team.team_barrier();
        }
        over_tile(team, [&](int i, int j) { out(top + i, left + j) = c(i, j); });
      });
}

double cg_begin(const job *job) {
  double *x = (double *)job->x, *out = (double *)job->out, *r = job->residual, *p = job->direction;
  double norm;
  parallel_reduce(
      "begin", all(job),
      KOKKOS_LAMBDA(int i, double &part) {
        out[i] = 0;
        r[i] = p[i] = x[i];
        part += x[i] * x[i];
      },
      norm);
  return norm;
}

double cg_multiply(const job *job) {
  const int *start = job->start, *column = job->column;
  double *value = job->value, *p = job->direction, *q = job->product, total;
  parallel_reduce(
      "multiply", all(job),
      KOKKOS_LAMBDA(int i, double &part) {
        double row = 0;
        for (int k = start[i]; k < start[i + 1]; k++) row += value[k] * p[column[k]];
        q[i] = row;
        part += p[i] * row;
      },
      total);
  return total;
}

double cg_advance(const job *job, double alpha) {
  double *out = (double *)job->out, *r = job->residual, *p = job->direction, *q = job->product;
  double norm;
  parallel_reduce(
      "advance", all(job),
      KOKKOS_LAMBDA(int i, double &part) {
        out[i] += alpha * p[i];
        r[i] -= alpha * q[i];
        part += r[i] * r[i];
      },
      norm);
  return norm;
}

void cg_turn(const job *job, double beta) {
  double *r = job->residual, *p = job->direction;
  parallel_for("turn", all(job), KOKKOS_LAMBDA(int i) { p[i] = r[i] + beta * p[i]; });
}

void cg(job *job) {
  const solver steps = {cg_begin, cg_multiply, cg_advance, cg_turn};
  solve(job, &steps);
}

void launch(job *job) {
  auto x = array<double>(job->x, job->n), out = array<double>(job->out, job->n);
  parallel_for("launch", all(job), KOKKOS_LAMBDA(int i) { out(i) = double(SCALE) * x(i); });
}

const entry entries[] = {{"triad-f64", "kokkos", triad<double>},
                         {"triad-f32", "kokkos", triad<float>},
                         {"sum-f64", "kokkos", sum<double>},
                         {"sum-f32", "kokkos", sum<float>},
                         {"dot-f64", "kokkos", dot<double>},
                         {"dot-f32", "kokkos", dot<float>},
                         {"scan-i32", "kokkos", scan<int>},
                         {"scan-f64", "kokkos", scan<double>},
                         {"scan-f32", "kokkos", scan<float>},
                         {"compact", "kokkos", compact},
                         {"histogram", "kokkos", histogram},
                         {"stencil", "kokkos", stencil},
                         {"stencil", "tiled", stencil_tiled},
                         {"matvec", "kokkos", matvec},
                         {"spmv", "kokkos", spmv},
                         {"softmax", "kokkos", softmax},
                         {"transpose", "kokkos", transpose},
                         {"matmul", "kokkos", matmul},
                         {"cg", "kokkos", cg},
                         {"launch", "kokkos", launch},
                         {}};

void wait_for_space() { DefaultExecutionSpace().fence(); }
void start() { Kokkos::initialize(); }

} // namespace

const side kokkos_side = {entries, wait_for_space, start, Kokkos::finalize};
