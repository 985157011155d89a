// RUN: %same %s -pthread
// RUN: %kparcc -O2 -pthread %s -o %t
// RUN: env KPAR_CHECK=1 OMP_NUM_THREADS=4 %t 2>&1 | not grep kpar:
// RUN: env KPAR_WATCH_MIB=0 OMP_NUM_THREADS=4 %t 2>&1 | not grep kpar:
// RUN: %gpu-kparcc -O2 -pthread %s -o %t.gpu
// RUN: env KPAR_CHECK=1 %on-gpu %t.gpu 2>&1 | not grep kpar:
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 4096, SIDE = 64 };
static unsigned a[N], b[N];
static int order[N], level[N];

static void show(void) {
  unsigned hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + a[i] + 3 * b[i] + level[i];
  printf("%u\n", hash);
}

static void breadth_first(void) {
  for (int v = 0; v < N; v++) level[v] = v ? -1 : 0;
  for (int depth = 0, grew = 1; grew; depth++) {
    grew = 0;
#pragma kpar parallel_reduce(|| : grew)
    for (int u = 0; u < N; u++) {
      if (level[u] != depth) continue;
      for (int k = 1; k < 4; k++) {
        int v = (u * k + k + order[u]) % N;
        if (level[v] < 0) {
          level[v] = depth + 1;
          grew = 1;
        }
      }
    }
  }
}

static void add(unsigned *to, const unsigned *from, int count) {
  for (int k = 0; k < count; k++) to[k] += from[k];
}

// One function works on an iteration's own memory, and on shared memory.
static void own_and_shared(int width) {
  unsigned work[4];
#pragma kpar parallel_for private(work)
  for (int i = 0; i < N / 4; i++) {
    unsigned sized[width];
    memset(sized, 0, sizeof sized);
    for (int k = 0; k < 4; k++) work[k] = i;
    add(sized, &b[4 * i], width);
    add(work, sized, 4);
    add(&a[order[i] % (N / 4) * 4], work, 4);
  }
}

static void atomics_beside_plain_accesses(unsigned *x, unsigned *least) {
#pragma kpar parallel_for
  for (int i = 0; i < N / 2; i++) {
    x[N / 2 + order[order[i]] / 2] = 1;
#pragma kpar atomic
    x[order[i] % 100] += x[100 + order[order[i]] % 100];
  }
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    unsigned *own = &least[order[order[i]] % 100], offer = x[order[i]]++;
    if (offer >= *own) continue;
#pragma kpar atomic
    if (offer < *own) *own = offer;
  }
}

static void marks_of_one_value(unsigned *x, unsigned *flag, const int *key, unsigned mask) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) x[key[i] / 4] |= mask;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) memset(&x[N / 2 + key[key[i]] / 4], 1, 3 * sizeof *x);
#pragma kpar team
  for (int row = 0; row < 4; row++) {
#pragma kpar parallel_for
    for (int j = 0; j < SIDE; j++) *flag = 1, x[row * SIDE + j] += key[j];
  }
}

static void values_that_agree(int k) {
  static unsigned squares[16];
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) b[order[i] / 8] = order[i] / 8 * 3;
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < 16; j++) squares[j] = j * j;
    a[i] += squares[order[i] % 16];
  }
#pragma kpar parallel_for
  for (int r = 0; r < SIDE; r++)
    for (int c = order[r] % 2; c < SIDE; c++) a[r * SIDE + c] += (r != k) * a[k * SIDE + c];
}

static void teams(void) {
#pragma kpar team vector_length(4)
  for (int r = 0; r < SIDE; r++) {
    unsigned row[SIDE];
#pragma kpar parallel_for nowait
    for (int c = 0; c < SIDE; c++) row[c] = a[r * SIDE + c];
#pragma kpar parallel_for
    for (int c = 0; c < SIDE; c++) row[c] += c;
    for (int half = SIDE / 2; half > 0; half /= 2) {
#pragma kpar parallel_for
      for (int c = 0; c < half; c++) row[c] += row[c + half];
    }
#pragma kpar parallel_for
    for (int part = 0; part < 8; part++) {
      unsigned own[8];
#pragma kpar parallel_for
      for (int k = 0; k < 8; k++) own[order[k] % 8] = row[part + k];
#pragma kpar parallel_for
      for (int k = 0; k < 8; k++) b[r * SIDE + part * 8 + order[k] % 8] = own[7 - k];
    }
  }
}

// A watched launch has the same bits as a plain one.
static void sums_round_alike(void) {
  static float copy[N];
  float sums[2] = {0};
  for (int round = 0; round < 2; round++) {
    float sum = 0;
#pragma kpar parallel_reduce(+ : sum)
    for (int i = 0; i < N; i++) {
      sum += 1.0F / (float)(1 + i);
      copy[order[i]] += 1;
    }
    sums[round] = sum;
  }
  printf("%d %g\n", sums[0] == sums[1], copy[5]);
}

static void on_the_host(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) {
    pthread_mutex_lock(&lock);
    a[order[i] % 5] += i;
    pthread_mutex_unlock(&lock);
  }
#pragma kpar parallel_for on(host)
  for (int i = 0; i < N; i++) {
    unsigned *block = calloc(2, sizeof *block);
    add(block, &a[i / 2], 2);
    b[order[i]] = block[i % 2];
    free(block);
  }
}

int main(int argc, char **argv) {
  (void)argv;
  for (int i = 0; i < N; i++) order[i] = i * 389 % N, a[i] = b[i] = i * 2654435761U >> 12;
  breadth_first();
  own_and_shared(argc + 3);
  show();
  atomics_beside_plain_accesses(a, b);
  marks_of_one_value(a, b, order, 4 * argc);
  values_that_agree(argc);
  show();
  teams();
  sums_round_alike();
  on_the_host();
  show();
}
