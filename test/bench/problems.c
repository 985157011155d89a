/* The data of each kernel: making it, and checking what a side made of it. This is kpar code, so
 * that the data is made where it lies, and each page is first touched by the thread that uses it.
 */
#include "problems.h"

#include <kpar.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
  size_t bytes;
  double tolerance;
} types[] = {[F64] = {8, 1e-10}, [F32] = {4, 1e-3}, [I32] = {4, 0}};

/* SplitMix64. */
static uint64_t random_bits(uint64_t seed, uint64_t i) {
  uint64_t z = ((seed << 40) + i + 1) * 0x9e3779b97f4a7c15u;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
  return z ^ (z >> 31);
}

/* Reals in [-1, 1), integers in [-100, 100]. The mean is 0, so no long sum overflows or stalls. */
static void *randomize(void *block, enum type type, long n, int seed) {
#pragma kpar parallel_for independent
  for (long i = 0; i < n; i++) {
    uint64_t bits = random_bits(seed, i);
    double real = (double)(int64_t)bits * 0x1p-63;
    if (type == F64) ((double *)block)[i] = real;
    if (type == F32) ((float *)block)[i] = (float)real;
    if (type == I32) ((int *)block)[i] = (int)(bits % 201) - 100;
  }
  return block;
}

static void *keep(struct problem *p, void *data, void (*release)(void *)) {
  p->blocks[p->block_count++] = (struct block){data, release};
  if (data) return data;
  fputs("bench: out of memory; try --max\n", stderr);
  exit(2);
}

static void *on_heap(struct problem *p, size_t bytes) { return keep(p, malloc(bytes), free); }

static void *in_space(struct problem *p, int space, size_t bytes) {
  return keep(p, kpar_alloc(space | KPAR_UNINITIALIZED, "bench", bytes), kpar_free);
}

static void *allocate(struct problem *p, size_t bytes) {
  p->device_bytes += bytes;
  return p->in_device_memory ? in_space(p, KPAR_DEVICE, bytes) : on_heap(p, bytes);
}

static void *array(struct problem *p, enum type type, long n) {
  return allocate(p, n * types[type].bytes);
}

static void *random_array(struct problem *p, long n) {
  void *block = array(p, p->type, n);
  return randomize(block, p->type, n, p->block_count);
}

/* The lengths of the dense operands; 0 for none. */
static void dense(struct problem *p, long x, long y, long outputs, long terms) {
  if (x) p->job.x = random_array(p, x);
  if (y) p->job.y = random_array(p, y);
  if (outputs) p->job.out = array(p, p->type, outputs);
  p->outputs = outputs;
  p->terms = terms;
}

void prepare_triad(struct problem *p) { dense(p, p->job.n, p->job.n, p->job.n, 2); }
void prepare_sum(struct problem *p) { dense(p, p->job.n, 0, 0, p->job.n); }
void prepare_dot(struct problem *p) { dense(p, p->job.n, p->job.n, 0, p->job.n); }
void prepare_scan(struct problem *p) { dense(p, p->job.n, 0, p->job.n, p->job.n); }
void prepare_softmax(struct problem *p) { dense(p, p->job.n * COLUMNS, 0, p->job.n * COLUMNS, 0); }

/* A processor would learn the branches of one small input by heart, or not, as the code lies. */
void prepare_compact(struct problem *p) {
  enum { TOO_MANY_TO_LEARN = 1 << 20 };
  p->inputs = (TOO_MANY_TO_LEARN - 1) / p->job.n + 1;
  dense(p, p->inputs * p->job.n, 0, p->job.n, p->job.n);
}

void prepare_stencil(struct problem *p) {
  long cells = p->job.n * p->job.n * p->job.n;
  dense(p, cells, 0, cells, 7);
}

void prepare_matvec(struct problem *p) {
  long n = p->job.n;
  dense(p, n * n, n, n, n);
}

void prepare_transpose(struct problem *p) {
  long n = p->job.n;
  dense(p, n * n, 0, n * n, 0);
}

void prepare_matmul(struct problem *p) {
  long n = p->job.n;
  dense(p, n * n, n * n, n * n, n);
}

void prepare_histogram(struct problem *p) {
  long n = p->job.n;
  dense(p, 0, 0, BINS, 0);
  unsigned char *x = p->job.x = allocate(p, n);
#pragma kpar parallel_for
  for (long i = 0; i < n; i++) x[i] = (unsigned char)random_bits(0, i);
}

/* Rows of 17 to 47 entries, at random columns within 2048 of the diagonal. */
void prepare_spmv(struct problem *p) {
  enum { MEAN = 32, BAND = 4096 };
  long n = p->job.n, room = (n + 1) * MEAN;
  dense(p, n, 0, n, MEAN);
  p->job.value = random_array(p, room);
  int *start = p->job.start = array(p, I32, n + 1), *column = p->job.column = array(p, I32, room);
#pragma kpar parallel_for
  for (long row = 0; row <= n; row++) start[row] = (int)(row * MEAN + random_bits(0, row) % 16);
#pragma kpar parallel_for
  for (long k = 0; k < room; k++)
    column[k] = (int)(labs(k / MEAN + (long)(random_bits(1, k) % BAND) - BAND / 2) % n);
}

/* The identity minus the 7-point Laplacian of a periodic cube. `n` becomes the number of rows. */
void prepare_cg(struct problem *p) {
  long edge = p->job.n, n = p->job.n = edge * edge * edge;
  dense(p, n, 0, n, 7);
  p->job.residual = array(p, F64, n);
  p->job.direction = array(p, F64, n);
  p->job.product = array(p, F64, n);
  int *start = p->job.start = array(p, I32, n + 1), *column = p->job.column = array(p, I32, 7 * n);
  double *value = p->job.value = array(p, F64, 7 * n);
#pragma kpar parallel_for
  for (long row = 0; row <= n; row++) start[row] = (int)(7 * row);
#pragma kpar parallel_for
  for (long k = 0; k < 7 * n; k++) {
    long row = k / 7, side = k % 7 - 3, axis = labs(side);
    long stride = axis == 3 ? edge * edge : axis == 2 ? edge : 1, at = row / stride % edge;
    long next = (at + edge + (side > 0) - (side < 0)) % edge;
    column[k] = (int)(row + (next - at) * stride);
    value[k] = side ? -1 : 7;
  }
}

void prepare_launch(struct problem *p) { dense(p, p->job.n, 0, p->job.n, 0); }

/* Every side copies into `x`. */
void prepare_upload(struct problem *p) {
  size_t bytes = p->job.n * sizeof(double);
  p->in_device_memory = true;
  dense(p, p->job.n, 0, p->job.n / SAMPLE, 0);
  kpar_copy(p->job.host_x = on_heap(p, bytes), p->job.x, bytes);
  kpar_copy(p->job.pinned_x = in_space(p, KPAR_PINNED, bytes), p->job.x, bytes);
  randomize(p->job.x, F64, p->job.n, 0);
}

/* Every side computes into `y`, and copies that. */
void prepare_download(struct problem *p) {
  p->in_device_memory = true;
  dense(p, p->job.n, p->job.n, 0, 0);
  p->outputs = p->job.n;
  p->job.out = on_heap(p, p->outputs * sizeof(double));
}

static size_t output_bytes(const struct problem *p) { return p->outputs * types[p->type].bytes; }

void clear_output(struct problem *p) {
  uint32_t *words = p->job.out;
  long n = (long)(output_bytes(p) / sizeof *words);
#pragma kpar parallel_for
  for (long i = 0; i < n; i++) words[i] = 0;
  kpar_fence();
  p->job.result = 0;
}

struct job copy_output(struct problem *p) {
  struct job copy = {.result = p->job.result};
  if (p->outputs) kpar_copy(copy.out = array(p, p->type, p->outputs), p->job.out, output_bytes(p));
  return copy;
}

static double element(const void *block, enum type type, long i) {
  if (type == I32) return ((const int *)block)[i];
  return type == F64 ? ((const double *)block)[i] : ((const float *)block)[i];
}

static bool close_to(double got, double wanted, double tolerance, double noise) {
  return fabs(got - wanted) <= tolerance * (fabs(wanted) + noise);
}

/* It counts the matches, so that a check which did not run fails. */
bool output_is(const struct problem *p, const struct job *reference) {
  const void *got = p->job.out, *wanted = reference->out;
  enum type type = p->type;
  double tolerance = types[type].tolerance, noise = sqrt((double)p->terms);
  long n = p->outputs, matches = 0;
#pragma kpar parallel_reduce(+ : matches)
  for (long i = 0; i < n; i++)
    matches += close_to(element(got, type, i), element(wanted, type, i), tolerance, noise);
  return matches == n && close_to(p->job.result, reference->result, tolerance, noise);
}

void release(struct problem *p) {
  for (struct block *b = p->blocks; b < p->blocks + p->block_count; b++) b->release(b->data);
}
