/* The rows of the two tables: which kernel, how large, and how fast kpar is meant to be. */
#include "rows.h"

enum { GPU = 1 << 27, IN_CACHE = 1 << 16, IN_MEMORY = 1 << 25 };

const struct row gpu_rows[] = {
    {"triad-f64", prepare_triad, F64, 1, {GPU}, {{"cuda", 0.98}}},
    {"triad-f32", prepare_triad, F32, 1, {GPU}, {{"cuda", 0.98}, {"kokkos", 1.15}}},
    {"sum-f64", prepare_sum, F64, 1, {GPU}, {{"cub", 0.97}}},
    {"sum-f32", prepare_sum, F32, 1, {GPU}, {{"cub", 0.97}}},
    {"dot-f64", prepare_dot, F64, 1, {GPU}, {{"cub", 0.97}}},
    {"dot-f32", prepare_dot, F32, 1, {GPU}, {{"cub", 0.97}}},
    {"sum-f64", prepare_sum, F64, 1, {1000}, {{"cub", 1}, {"kokkos", 1.6}}},
    {"scan-i32", prepare_scan, I32, 1, {GPU}, {{"cub", 0.95}}},
    {"compact", prepare_compact, I32, 1, {GPU}, {{"cub", 0.95}}},
    {"scan-f64", prepare_scan, F64, 1, {GPU}, {{"cub", 0.95}, {"kokkos", 2.3}}},
    {"scan-f32", prepare_scan, F32, 1, {GPU}, {{"cub", 0.95}, {"kokkos", 2.3}}},
    {"stencil", prepare_stencil, F64, 3, {512}, {{"cuda", 0.97}, {"kokkos", 1.3}}},
    {"matvec", prepare_matvec, F64, 2, {16384}, {{"cuda", 0.95}, {"kokkos", 1}}},
    {"spmv", prepare_spmv, F64, 1, {GPU / 32}, {{"cuda", 0.95}, {"kokkos", 1}}},
    {"softmax", prepare_softmax, F32, 1, {GPU / COLUMNS}, {{"cuda", 0.85}, {"kokkos", 1}}},
    {"transpose", prepare_transpose, F64, 2, {8192}, {{"cuda", 0.95}, {"kokkos", 1}}},
    {"matmul", prepare_matmul, F32, 2, {4096}, {{"cuda", 0.6}, {"kokkos", 1}}},
    {"histogram", prepare_histogram, I32, 1, {GPU}, {{"cub", 0.95}, {"cuda", 0.6}, {"kokkos", 1}}},
    {"launch", prepare_launch, F64, 1, {1000}, {{"cuda", 0.95}, {"kokkos", 1.1}}},
    {"cg", prepare_cg, F64, 3, {64}, {{"cuda", 0.95}, {"kokkos", 1.25}}},
    {"cg", prepare_cg, F64, 3, {256}, {{"cuda", 0.95}, {"kokkos", 1.05}}},
    {"upload", prepare_upload, F64, 1, {GPU}, {{"cuda", 1}}},
    {"download", prepare_download, F64, 1, {GPU}, {{"cuda", 1}}},
    {0}};

#define PEERS {"openmp", 0.95}, {"kokkos", 0.97}
#define SCAN_SIZES {10000, 100000, 1000000, IN_MEMORY}

const struct row host_rows[] = {
    {"triad-f64", prepare_triad, F64, 1, {IN_CACHE, IN_MEMORY}, {PEERS}},
    {"triad-f32", prepare_triad, F32, 1, {IN_CACHE, IN_MEMORY}, {PEERS}},
    {"sum-f64", prepare_sum, F64, 1, {IN_CACHE, IN_MEMORY}, {PEERS}},
    {"sum-f32", prepare_sum, F32, 1, {IN_CACHE, 2 * IN_MEMORY}, {PEERS}},
    {"dot-f64", prepare_dot, F64, 1, {IN_CACHE, IN_MEMORY}, {PEERS}},
    {"dot-f32", prepare_dot, F32, 1, {IN_CACHE, IN_MEMORY}, {PEERS}},
    {"scan-i32", prepare_scan, I32, 1, SCAN_SIZES, {PEERS, {"serial", 0.95}}},
    {"scan-f64", prepare_scan, F64, 1, SCAN_SIZES, {PEERS, {"serial", 0.95}}},
    {"compact", prepare_compact, I32, 1, {IN_CACHE, IN_MEMORY}, {PEERS, {"serial", 0.95}}},
    {"stencil", prepare_stencil, F64, 3, {34, 256}, {PEERS}},
    {"matvec", prepare_matvec, F64, 2, {256, 6144}, {PEERS}},
    {"spmv", prepare_spmv, F64, 1, {IN_CACHE / 32, IN_MEMORY / 32}, {PEERS}},
    {"softmax", prepare_softmax, F32, 1, {IN_CACHE / COLUMNS, IN_MEMORY / COLUMNS}, {PEERS}},
    {"transpose", prepare_transpose, F64, 2, {256, 4096}, {PEERS}},
    {"matmul", prepare_matmul, F32, 2, {256, 1024}, {PEERS}},
    {"histogram", prepare_histogram, I32, 1, {IN_CACHE, 4 * IN_MEMORY}, {PEERS}},
    {"cg", prepare_cg, F64, 3, {24, 128}, {PEERS}},
    {0}};
