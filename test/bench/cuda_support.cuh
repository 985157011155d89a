// What the hand-written CUDA and the CUB side share. Both use the default stream.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

inline void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "bench: CUDA: %s\n", cudaGetErrorString(error));
  std::exit(2);
}

inline void wait_for_gpu() {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(nullptr));
}

// Reductions store their result straight into this pinned word, which saves a copy.
template <class T> T *pinned_result() {
  static T *word;
  if (!word) check(cudaMallocHost(&word, sizeof(T)));
  return word;
}

template <class T> T awaited_result() {
  wait_for_gpu();
  return *pinned_result<T>();
}
