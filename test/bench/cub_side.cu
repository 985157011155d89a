// The kernels that CUB has, with a workspace that is allocated once.
#include "bench.h"
#include "cuda_support.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace {

void *workspace;
size_t room = 64 << 20; // CUB fails if it needs more

void start() { check(cudaMalloc(&workspace, room)); }
void stop() { check(cudaFree(workspace)); }

template <class T> void sum(job *job) {
  check(
      cub::DeviceReduce::Sum(workspace, room, (const T *)job->x, pinned_result<T>(), int(job->n)));
  job->result = awaited_result<T>();
}

template <class T> struct Product {
  const T *x, *y;
  __host__ __device__ T operator()(int i) const { return x[i] * y[i]; }
};

template <class T> void dot(job *job) {
  check(cub::DeviceReduce::TransformReduce(workspace, room, thrust::counting_iterator<int>(0),
                                           pinned_result<T>(), int(job->n), cuda::std::plus<>(),
                                           Product<T>{(T *)job->x, (T *)job->y}, T(0)));
  job->result = awaited_result<T>();
}

template <class T> void scan(job *job) {
  check(cub::DeviceScan::InclusiveSum(workspace, room, (const T *)job->x, (T *)job->out,
                                      int(job->n)));
}

struct Positive {
  __host__ __device__ bool operator()(int x) const { return x > 0; }
};

void compact(job *job) {
  check(cub::DeviceSelect::If(workspace, room, (const int *)job->x, (int *)job->out,
                              pinned_result<int>(), int(job->n), Positive()));
  job->result = awaited_result<int>();
}

void histogram(job *job) {
  check(cub::DeviceHistogram::HistogramEven(workspace, room, (const unsigned char *)job->x,
                                            (int *)job->out, BINS + 1, 0, int(BINS), int(job->n)));
}

const entry entries[] = {{"sum-f64", "cub", sum<double>},  {"sum-f32", "cub", sum<float>},
                         {"dot-f64", "cub", dot<double>},  {"dot-f32", "cub", dot<float>},
                         {"scan-i32", "cub", scan<int>},   {"scan-f64", "cub", scan<double>},
                         {"scan-f32", "cub", scan<float>}, {"compact", "cub", compact},
                         {"histogram", "cub", histogram},  {}};

} // namespace

const side cub_side = {entries, wait_for_gpu, start, stop};
