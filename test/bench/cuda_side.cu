// The kernels in hand-written CUDA, with launch shapes chosen for an H100.
#include "bench.h"
#include "cuda_support.cuh"

#include <cmath>

namespace {

constexpr int WARP = 32, BLOCK = 256, WARPS = BLOCK / WARP;
constexpr int MULTIPROCESSORS = 132, MOST_PARTIALS = MULTIPROCESSORS * 8;

__device__ double partials[MOST_PARTIALS];
__device__ unsigned arrivals;

unsigned blocks_for(long n, int each = BLOCK) { return unsigned((n + each - 1) / each); }

__device__ int thread_index() { return blockIdx.x * BLOCK + threadIdx.x; }

// Over each run of LANES lanes, all of which get the result.
template <int LANES = WARP, class T> __device__ T lane_sum(T x) {
  for (int step = LANES / 2; step; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  return x;
}

// Thread 0 stores it.
__device__ void block_sum(double x, double *into) {
  __shared__ double sums[WARPS];
  x = lane_sum(x);
  if (threadIdx.x % WARP == 0) sums[threadIdx.x / WARP] = x;
  __syncthreads();
  if (threadIdx.x < WARP) x = lane_sum<WARPS>(sums[threadIdx.x % WARPS]);
  if (threadIdx.x == 0) *into = x;
}

template <class Body> __global__ void each_kernel(int n, Body body) {
  if (thread_index() < n) body(thread_index());
}

template <class Body> void for_each(long n, Body body) {
  each_kernel<<<blocks_for(n), BLOCK>>>(int(n), body);
}

// The last block to arrive adds up the others' sums, and the host polls for the total.
template <class Body> __global__ void sum_kernel(int n, Body body, double *total) {
  double sum = 0;
  for (int i = thread_index(); i < n; i += gridDim.x * BLOCK) sum += body(i);
  block_sum(sum, &partials[blockIdx.x]);
  __threadfence();
  if (!__syncthreads_or(!threadIdx.x && atomicInc(&arrivals, gridDim.x - 1) == gridDim.x - 1))
    return;
  sum = 0;
  for (unsigned b = threadIdx.x; b < gridDim.x; b += BLOCK) sum += __ldcg(&partials[b]);
  block_sum(sum, total);
}

template <int BLOCKS_EACH = 8, class Body> double sum_each(long n, Body body) {
  volatile double *total = pinned_result<double>();
  *total = NAN;
  int blocks = min(int(blocks_for(n)), BLOCKS_EACH * MULTIPROCESSORS);
  sum_kernel<<<blocks, BLOCK>>>(int(n), body, pinned_result<double>());
  for (int polls = 1; std::isnan(*total); polls++)
    if (polls % (1 << 24) == 0) return awaited_result<double>();
  return *total;
}

template <class T, int WIDTH> struct alignas(WIDTH * sizeof(T)) Pack {
  T at[WIDTH];
};

// A thread moves WIDTH elements with one instruction. WIDTH divides n.
template <class T, int WIDTH> void triad(job *job) {
  auto *x = (Pack<T, WIDTH> *)job->x, *y = (Pack<T, WIDTH> *)job->y;
  auto *out = (Pack<T, WIDTH> *)job->out;
  for_each(job->n / WIDTH, [=] __device__(int i) {
    auto a = x[i], b = y[i];
    for (int k = 0; k < WIDTH; k++) a.at[k] += SCALE * b.at[k];
    out[i] = a;
  });
}

// A thread walks through PLANES planes, and keeps its column in registers.
constexpr int PLANES = 8;

__global__ void stencil_kernel(int n, const double *__restrict__ u, double *__restrict__ out) {
  int k = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  int first = 1 + blockIdx.z * PLANES, plane = n * n;
  if (k < 1 || k >= n - 1 || j < 1 || j >= n - 1) return;
  int at = first * plane + j * n + k;
  double below = u[at - plane], here = u[at];
#pragma unroll
  for (int i = 0; i < PLANES; i++, at += plane) {
    if (first + i >= n - 1) return;
    double above = u[at + plane];
    out[at] = below + above + u[at - n] + u[at + n] + u[at - 1] + u[at + 1] - 6 * here;
    below = here, here = above;
  }
}

void stencil(job *job) {
  long n = job->n;
  dim3 grid(blocks_for(n, 64), blocks_for(n, 4), blocks_for(n - 2, PLANES));
  stencil_kernel<<<grid, dim3(64, 4)>>>(int(n), (double *)job->x, (double *)job->out);
}

// A block for each row.
__global__ void matvec_kernel(int pairs, const double2 *__restrict__ a,
                              const double2 *__restrict__ y, double *out) {
  a += long(blockIdx.x) * pairs;
  double sum = 0;
#pragma unroll 4
  for (int j = threadIdx.x; j < pairs; j += BLOCK) {
    double2 left = a[j], right = y[j];
    sum += left.x * right.x + left.y * right.y;
  }
  block_sum(sum, &out[blockIdx.x]);
}

void matvec(job *job) {
  matvec_kernel<<<unsigned(job->n), BLOCK>>>(int(job->n / 2), (double2 *)job->x, (double2 *)job->y,
                                             (double *)job->out);
}

// Eight lanes for each row. Four divides the number of rows, so every warp is whole.
void spmv(job *job) {
  const int *start = job->start, *column = job->column;
  const double *value = job->value, *x = (double *)job->x;
  double *out = (double *)job->out;
  for_each(job->n * 8, [=] __device__(int thread) {
    int row = thread / 8, lane = thread % 8, end = start[row + 1];
    double sum = 0;
    for (int k = start[row] + lane; k < end; k += 8) sum += value[k] * __ldg(&x[column[k]]);
    sum = lane_sum<8>(sum);
    if (lane == 0) out[row] = sum;
  });
}

// A warp for each row, which stays in its registers.
void softmax(job *job) {
  const float *x = (float *)job->x;
  float *out = (float *)job->out;
  for_each(job->n * WARP, [=] __device__(int thread) {
    constexpr int EACH = COLUMNS / WARP;
    int first = thread / WARP * COLUMNS + thread % WARP;
    float e[EACH], top = -INFINITY, sum = 0;
#pragma unroll
    for (int c = 0; c < EACH; c++) top = fmaxf(top, e[c] = x[first + c * WARP]);
    for (int step = WARP / 2; step; step /= 2) top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
#pragma unroll
    for (int c = 0; c < EACH; c++) sum += e[c] = expf(e[c] - top);
    float scale = 1 / lane_sum(sum);
#pragma unroll
    for (int c = 0; c < EACH; c++) out[first + c * WARP] = e[c] * scale;
  });
}

// In both tiled kernels a block is TILE by WARPS threads, and a thread has ROWS rows of a tile.
constexpr int ROWS = TILE / WARPS;

dim3 tiles(const job *job) { return dim3(unsigned(job->n / TILE), unsigned(job->n / TILE)); }

__global__ void transpose_kernel(int n, const double *__restrict__ x, double *__restrict__ out) {
  __shared__ double tile[TILE][TILE + 1];
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE, i = threadIdx.y * ROWS, j = threadIdx.x;
  for (int r = 0; r < ROWS; r++) tile[i + r][j] = x[(top + i + r) * n + left + j];
  __syncthreads();
  for (int r = 0; r < ROWS; r++) out[(left + i + r) * n + top + j] = tile[j][i + r];
}

void transpose(job *job) {
  transpose_kernel<<<tiles(job), dim3(TILE, WARPS)>>>(int(job->n), (double *)job->x,
                                                      (double *)job->out);
}

__global__ void matmul_kernel(int n, const float *__restrict__ x, const float *__restrict__ y,
                              float *__restrict__ out) {
  __shared__ __align__(16) float a[TILE][TILE], b[TILE][TILE];
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE, i = threadIdx.y * ROWS, j = threadIdx.x;
  float c[ROWS] = {};
  for (int step = 0; step < n; step += TILE) {
    for (int r = 0; r < ROWS; r++) {
      a[i + r][j] = x[(top + i + r) * n + step + j];
      b[i + r][j] = y[(step + i + r) * n + left + j];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++)
      for (int r = 0; r < ROWS; r++) c[r] += a[i + r][k] * b[k][j];
    __syncthreads();
  }
  for (int r = 0; r < ROWS; r++) out[(top + i + r) * n + left + j] = c[r];
}

void matmul(job *job) {
  matmul_kernel<<<tiles(job), dim3(TILE, WARPS)>>>(int(job->n), (float *)job->x, (float *)job->y,
                                                   (float *)job->out);
}

// Each lane has bins on a bank of its own, and loads 16 bytes at a time. That divides n.
constexpr int HISTOGRAM_BLOCK = 1024;

__global__ void histogram_kernel(int packs, const Pack<unsigned, 4> *__restrict__ x, int *bins) {
  __shared__ int own[BINS][WARP];
  int lane = threadIdx.x % WARP, first = threadIdx.x / WARP;
  for (int b = first; b < BINS; b += HISTOGRAM_BLOCK / WARP) own[b][lane] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < packs; i += gridDim.x * blockDim.x) {
    const auto pack = x[i];
#pragma unroll
    for (int k = 0; k < 16; k++) atomicAdd(&own[pack.at[k / 4] >> k % 4 * 8 & 255][lane], 1);
  }
  __syncthreads();
  for (int b = first; b < BINS; b += HISTOGRAM_BLOCK / WARP)
    if (int count = lane_sum(own[b][lane]); !lane) atomicAdd(&bins[b], count);
}

void histogram(job *job) {
  check(cudaMemsetAsync(job->out, 0, BINS * sizeof(int)));
  histogram_kernel<<<2 * MULTIPROCESSORS, HISTOGRAM_BLOCK>>>(
      int(job->n / 16), (Pack<unsigned, 4> *)job->x, (int *)job->out);
}

double cg_begin(const job *job) {
  return sum_each(job->n, [s = *job] __device__(int i) {
    double x = ((double *)s.x)[i];
    ((double *)s.out)[i] = 0;
    s.residual[i] = s.direction[i] = x;
    return x * x;
  });
}

// Fewer blocks leave more of their rows in the cache.
template <int BLOCKS_EACH> double cg_multiply(const job *job) {
  return sum_each<BLOCKS_EACH>(job->n, [s = *job] __device__(int i) {
    double sum = 0;
    for (int k = s.start[i], end = s.start[i + 1]; k < end; k++)
      sum += __ldg(&s.value[k]) * __ldg(&s.direction[__ldg(&s.column[k])]);
    s.product[i] = sum;
    return s.direction[i] * sum;
  });
}

double cg_advance(const job *job, double alpha) {
  return sum_each(job->n, [s = *job, alpha] __device__(int i) {
    double r = s.residual[i] - alpha * s.product[i];
    ((double *)s.out)[i] += alpha * s.direction[i];
    s.residual[i] = r;
    return r * r;
  });
}

void cg_turn(const job *job, double beta) {
  double *p = job->direction, *r = job->residual;
  for_each(job->n, [=] __device__(int i) { p[i] = r[i] + beta * p[i]; });
}

template <int BLOCKS_EACH> void cg(job *job) {
  const solver steps = {cg_begin, cg_multiply<BLOCKS_EACH>, cg_advance, cg_turn};
  solve(job, &steps);
}

void scale(long n, const double *x, double *out) {
  for_each(n, [=] __device__(int i) { out[i] = SCALE * x[i]; });
}

void launch(job *job) { scale(job->n, (double *)job->x, (double *)job->out); }

void upload_from(const double *host, job *job) {
  double *x = (double *)job->x, *out = (double *)job->out;
  check(cudaMemcpy(x, host, job->n * sizeof *x, cudaMemcpyHostToDevice));
  for_each(job->n / SAMPLE, [=] __device__(int i) { out[i] = x[i * SAMPLE]; });
}

void upload(job *job) { upload_from(job->host_x, job); }
void upload_pinned(job *job) { upload_from(job->pinned_x, job); }

void download(job *job) {
  scale(job->n, (double *)job->x, (double *)job->y);
  check(cudaMemcpy(job->out, job->y, job->n * sizeof(double), cudaMemcpyDeviceToHost));
}

const entry entries[] = {{"triad-f64", "cuda", triad<double, 1>},
                         {"triad-f64", "cuda", triad<double, 2>},
                         {"triad-f32", "cuda", triad<float, 2>},
                         {"triad-f32", "cuda", triad<float, 4>},
                         {"stencil", "cuda", stencil},
                         {"matvec", "cuda", matvec},
                         {"spmv", "cuda", spmv},
                         {"softmax", "cuda", softmax},
                         {"transpose", "cuda", transpose},
                         {"matmul", "cuda", matmul},
                         {"histogram", "cuda", histogram},
                         {"cg", "cuda", cg<4>},
                         {"cg", "cuda", cg<8>},
                         {"launch", "cuda", launch},
                         {"upload", "cuda", upload},
                         {"upload", "pinned", upload_pinned},
                         {"download", "cuda", download},
                         {}};

} // namespace

const side cuda_side = {entries, wait_for_gpu};
