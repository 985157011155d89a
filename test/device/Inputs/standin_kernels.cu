// Kernels for standin.test. Each takes an array of 64 results and one pointer to ordinary memory.

extern __constant__ int offset;
__device__ int from_other_file(int x);

struct pair {
  char tag;
  double value;
};

extern "C" __global__ void __launch_bounds__((32 * 2)) exchange(int *out, int *) {
  __shared__ int cell[64];
  cell[threadIdx.x] = threadIdx.x;
  __syncthreads();
  int sum = cell[63 - threadIdx.x];
  for (int step = 16; step; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32) return;
  __syncthreads();
  atomicAdd(out, sum);
}

extern "C" __global__ void no_barrier(int *out, int *) {
  int *cell = reinterpret_cast<int *>(kpar_shared);
  if (threadIdx.x == 0) *cell = 1;
  atomicAdd(out, *cell != 1);
}

extern "C" __global__ void halves(int *out, int *) {
  unsigned mask = threadIdx.x % 32 < 16 ? 0xffffu : 0xffff0000u;
  int odd = __popc(__ballot_sync(mask, threadIdx.x % 2));
  atomicAdd(out, odd + __shfl_sync(mask, threadIdx.x, 1, 16) % 16);
}

extern "C" __global__ void linked(int *out, int *) { *out = from_other_file(offset); }

extern "C" __global__ void prints(int *out, int *) {
  if (blockIdx.x == 3 && threadIdx.x == 5) *out = printf("block %u\n", blockIdx.x) * 0;
}

extern "C" __global__ void reads_host(int *out, int *host) { *out = *host; }

extern "C" __global__ void overruns(int *out, int *) { out[64] = 0; }

extern "C" __global__ void misaligned(int *out, int *) {
  reinterpret_cast<pair *>(out + 1)->value = 1;
}

extern "C" __global__ void deadlocks(int *, int *) {
  if (threadIdx.x % 2)
    __syncwarp();
  else
    __syncthreads();
}

extern "C" __global__ void wrong_mask(int *, int *) { __syncwarp(1); }

extern "C" __global__ void __launch_bounds__(32) too_wide(int *, int *) {}
