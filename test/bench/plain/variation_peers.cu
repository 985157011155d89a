/* What a CUDA programmer would write for variations.c. Shapes suit the benchmark's sizes. */
#include "device.cuh"

PEER(heat3d, "8 planes in registers") {
  launch(
      dim3(pieces(n, 64), pieces(n, 4), pieces(n - 2, 8)), dim3(64, 4),
      GPU(const double *u, double *v) {
        int i = GX, j = GY, top = blockIdx.z * 8;
        if (i < 1 || i >= n - 1 || j < 1 || j >= n - 1) return;
        double column[10], result[8];
        UNROLL for (int r = 0; r < 10; r++) column[r] = u[(min(top + r, n - 1) * n + j) * n + i];
        UNROLL for (int r = 0; r < 8; r++) {
          int c = (min(top + r + 1, n - 1) * n + j) * n + i;
          result[r] = 0.4 * column[r + 1] +
                      0.1 * (u[c - 1] + u[c + 1] + u[c - n] + u[c + n] + column[r] + column[r + 2]);
        }
        UNROLL for (int r = 0; r < 8; r++) if (top + r + 1 < n - 1)
            v[((top + r + 1) * n + j) * n + i] = result[r];
      },
      F64(0), F64(1));
}

PEER(operator_dot, "8 rows a thread, atomics") {
  cudaMemsetAsync(F64(3), 0, sizeof(double));
  launch(
      dim3(pieces(n, 256), pieces(n - 2, 8)), 256,
      GPU(const double *kx, const double *x, double *w, double *result) {
        __shared__ double parts[8];
        int i = min(max(GX, 1), n - 2), top = blockIdx.y * 8;
        double column[10], own[8], dot = 0;
        UNROLL for (int r = 0; r < 10; r++) column[r] = x[min(top + r, n - 1) * n + i];
        UNROLL for (int r = 0; r < 8; r++) {
          int c = min(top + r + 1, n - 1) * n + i;
          own[r] = (4 + kx[c]) * column[r + 1] - (x[c - 1] + x[c + 1] + column[r] + column[r + 2]);
        }
        UNROLL for (int r = 0; r < 8; r++) if (i == GX && top + r + 1 < n - 1) dot +=
            (w[(top + r + 1) * n + i] = own[r]) * column[r + 1];
        dot = lane_sum(dot);
        if (TX % 32 == 0) parts[TX / 32] = dot;
        __syncthreads();
        dot = lane_sum<8>(parts[TX % 8]);
        if (!TX) atomicAdd(result, dot);
      },
      F64(0), F64(1), F64(2), F64(3));
  device_wait(); /* the program wants the sum on the host */
}

PEER(blur, "8 rows in registers") {
  launch(
      dim3(pieces(n, 128), pieces(n - 4, 8)), 128,
      GPU(const float *in, const float *weight, float *out) {
        int x = GX, top = blockIdx.y * 8;
        if (x < 2 || x >= n - 2) return;
        float sums[8] = {};
        UNROLL for (int y = 0; y < 12; y++) UNROLL for (int dx = 0; dx < 5; dx++) {
          float value = in[min(top + y, n - 1) * n + x + dx - 2];
          UNROLL for (int r = 0; r < 8; r++) if (y >= r && y < r + 5) sums[r] +=
              weight[(y - r) * 5 + dx] * value;
        }
        UNROLL for (int r = 0; r < 8; r++) if (top + r + 2 < n - 2) out[(top + r + 2) * n + x] =
            sums[r];
      },
      F32(0), F32(1), F32(2));
}

PEER(transpose, "shared tiles") {
  launch(
      dim3(n / 32, n / 32), dim3(32, 8),
      GPU(const double *a, double *b) {
        __shared__ double tile[32][33];
        int left = blockIdx.x * 32, top = blockIdx.y * 32;
        UNROLL for (int r = 0; r < 32; r += 8) tile[r + TY][TX] = a[(top + r + TY) * n + left + TX];
        __syncthreads();
        UNROLL for (int r = 0; r < 32; r += 8) b[(left + r + TY) * n + top + TX] = tile[TX][r + TY];
      },
      F64(0), F64(1));
}

PEER(dense_layer, "cuBLAS, then the bias") {
  float one = 1, zero = 0;
  OK(cublasSgemm(blas(), CUBLAS_OP_T, CUBLAS_OP_N, m, n, l, &one, F32(1), l, F32(0), l, &zero,
                 F32(3), m));
  launch(
      dim3(m / 4 / 256, n), 256,
      GPU(const float4 *bias, float4 *out) {
        float4 b = bias[GX], &v = out[blockIdx.y * (m / 4) + GX];
        v = make_float4(fmaxf(0, b.x + v.x), fmaxf(0, b.y + v.y), fmaxf(0, b.z + v.z),
                        fmaxf(0, b.w + v.w));
      },
      (float4 *)F32(2), (float4 *)F32(3));
}

PEER(covariance, "cuBLAS") {
  double scale = 1.0 / (n - 1), zero = 0;
  OK(cublasDsyrk(blas(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, m, n, &scale, F64(0), m, &zero,
                 F64(1), m));
}

PEER(layer_norm, "row in a warp's registers") {
  launch(
      n / 4, dim3(32, 4),
      GPU(const float4 *in, const float4 *gain, float4 *out) {
        int row = (blockIdx.x * 4 + TY) * (m / 4);
        float4 v[6];
        float mean = 0, variance = 0;
        UNROLL for (int q = 0; q < 6; q++) v[q] = in[row + q * 32 + TX];
        UNROLL for (int q = 0; q < 6; q++) mean += v[q].x + v[q].y + v[q].z + v[q].w;
        mean = lane_sum(mean) / m;
        UNROLL for (int q = 0; q < 6; q++) {
          v[q] = make_float4(v[q].x - mean, v[q].y - mean, v[q].z - mean, v[q].w - mean);
          variance += v[q].x * v[q].x + v[q].y * v[q].y + v[q].z * v[q].z + v[q].w * v[q].w;
        }
        float s = rsqrtf(lane_sum(variance) / m + 1e-5f);
        UNROLL for (int q = 0; q < 6; q++) {
          float4 g = gain[q * 32 + TX];
          out[row + q * 32 + TX] =
              make_float4(v[q].x * s * g.x, v[q].y * s * g.y, v[q].z * s * g.z, v[q].w * s * g.w);
        }
      },
      (float4 *)F32(0), (float4 *)F32(1), (float4 *)F32(2));
}

PEER(matvec_transposed, "cuBLAS") {
  double one = 1, zero = 0;
  OK(cublasDgemv(blas(), CUBLAS_OP_N, m, n, &one, F64(0), m, F64(1), 1, &zero, F64(2), 1));
}

PEER(histogram, "shared bins, wide loads") {
  cudaMemsetAsync(I32(1), 0, m * sizeof(int));
  launch(
      132 * 4, 512,
      GPU(const float4 *x, int *count) {
        __shared__ int bins[512];
        bins[TX] = 0;
        __syncthreads();
        EVERY(i, 0, n / 4) {
          float4 v = x[i];
          for (float each : {v.x, v.y, v.z, v.w}) atomicAdd(&bins[(int)(each * m)], 1);
        }
        __syncthreads();
        if (TX < m) atomicAdd(&count[TX], bins[TX]);
      },
      (float4 *)F32(0), I32(1));
}
