// Eight threads launch at once. Each owns a slice of one block, which is not a whole number of
// words, so bringing back more than the bytes that changed would undo another's work.
//
// RUN: %ok %s -pthread \
// RUN:   --no-racecheck='it loses track of launches while other threads wait, in plain CUDA too'
//
// The runtime itself, under the sanitizers. AddressSanitizer also takes over the allocator. A
// sanitizer calls dlsym before it is ready, so the wrappers, which are idle under one, are left
// out.
// RUN: %gpu-kparcc -g -O1 -c %s -o %t.o
// DEFINE: %{sanitized} = cc -g -std=c11 -D_GNU_SOURCE -DKPAR_VERSION='"0"' -fno-sanitize-recover=all \
// DEFINE:   -I %{source}/include -I %{source}/runtime $(ls %{source}/runtime/*/*.c | grep -v /wrappers/) \
// DEFINE:   -fPIC -shared
// RUN: for kind in address,undefined thread; do \
// RUN:   mkdir -p %t.${kind%%,*} && cd %t.${kind%%,*} && \
// RUN:   %{sanitized} -fsanitize=$kind -o libkpar.so && \
// RUN:   cc -fsanitize=$kind %t.o -L. -lkpar -Wl,-rpath,'$ORIGIN' -fopenmp -o program && \
// RUN:   %on-gpu ./program | grep -x ok || exit 1; \
// RUN: done
#include <kpar.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, SLICE = 1001, N = 3000, ROUNDS = 10 };
static unsigned char *shared;

struct work {
  pthread_t thread;
  int index, wrong;
};

static long prefix_sums(long **halves, long seed) {
  long total = 0;
#pragma kpar parallel_scan(+ : total)
  for (int i = 0; i < N; i++) {
#pragma kpar final
    halves[i % 2][i / 2] = total;
    total += seed;
  }
  return total;
}

static void count_up(unsigned char *slice) {
#pragma kpar parallel_for
  for (int i = 0; i < SLICE; i++) slice[i]++;
}

static void *run(void *argument) {
  struct work *work = argument;
  long **halves = malloc(2 * sizeof *halves);
  for (int round = 0; round < ROUNDS; round++) {
    long seed = work->index * ROUNDS + round, total;
    halves[0] = malloc(N / 2 * sizeof(long)), halves[1] = malloc(N / 2 * sizeof(long));
    if (round % 2) {
#pragma kpar enter data create(halves)
    }
    total = prefix_sums(halves, seed);
    count_up(shared + work->index * SLICE);
    halves[1] = realloc(halves[1], N * sizeof(long));
#pragma kpar exit data delete (halves)
    work->wrong += total != seed * N || halves[1][N / 2 - 1] != seed * (N - 1);
    kpar_free(kpar_alloc(KPAR_DEVICE, "spare", 1000));
    kpar_fence();
    free(halves[0]), free(halves[1]);
  }
  free(halves);
  return NULL;
}

int main(void) {
  struct work works[THREADS];
  shared = calloc(THREADS, SLICE);
  int wrong = 0;
  for (int i = 0; i < THREADS; i++) {
    works[i] = (struct work){.index = i};
    if (pthread_create(&works[i].thread, NULL, run, &works[i])) return 1;
  }
  for (int i = 0; i < THREADS; i++) wrong += pthread_join(works[i].thread, NULL) || works[i].wrong;
  for (int i = 0; i < THREADS * SLICE; i++) wrong += shared[i] != ROUNDS;
  free(shared);
  puts(wrong ? "wrong" : "ok");
  return wrong != 0;
}
