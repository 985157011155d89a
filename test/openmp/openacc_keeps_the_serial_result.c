// OpenACC's loops become kernels where that gives what the plain build, which ignores them, does.
// RUN: %same %s --kpar-openacc
// RUN: %kparcc --kpar-openacc --kpar-explain --kpar-emit=cuda %s 2>%t.explained >/dev/null
// RUN: grep ': stays' %t.explained | FileCheck %s --implicit-check-not=': stays'
// RUN: grep -c ': kernel ' %t.explained | FileCheck %s --check-prefix=KERNELS
// KERNELS: {{^12$}}
#include <stdio.h>
#include <stdlib.h>
#ifdef _OPENACC
#include <openacc.h>
#endif

enum { N = 2000, SIDE = 30 };
static int a[N], b[N], key[N], grid[SIDE][SIDE];

static void show(const char *name) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++) hash = hash * 31 + (unsigned)(a[i] ^ b[i] << 8);
  printf("%s %lu\n", name, hash);
}

#pragma acc routine vector
static int row_sum(const int *row) {
  int sum = 0;
  // CHECK: :[[@LINE+1]]: stays serial: it stands in no 'parallel' or 'kernels' construct
#pragma acc loop vector reduction(+ : sum)
  for (int j = 0; j < SIDE; j++) sum += row[j];
  return sum;
}

static void parallel(void) {
  int work[3], t, most = 0, *wide = malloc(SIDE * sizeof *wide);
  long sum = 0;
#pragma acc data copyout(a, key) create(grid)
  {
#pragma acc parallel loop gang vector private(work, t) async(1)
    for (int i = 0; i < N; i++) {
      t = i % 17;
      for (int k = 0; k < 3; k++) work[k] = k + t;
      a[i] = work[i % 3];
      key[i] = i * 7 % 50;
    }
#pragma acc wait(1)
#pragma acc parallel num_gangs(8) reduction(+ : sum)
    {
#pragma acc loop tile(4, 4)
      for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) grid[i][j] = i * j;
#pragma acc loop gang private(wide[0 : SIDE])
      for (int i = 0; i < SIDE; i++) {
        t = 0;
#pragma acc loop vector reduction(+ : t)
        for (int j = 0; j < SIDE; j++) t += wide[j] = grid[i][j];
        sum += t + row_sum(wide);
        most = t > most ? t : most;
      }
    }
#pragma acc update self(a[0 : N])
  }
  printf("%ld %d\n", sum, most);
  free(wide);
}

static void kernels(void) {
  double total = 0;
#pragma acc kernels
  {
    // CHECK: :[[@LINE+1]]: stays serial:
    for (int step = 0; step < 3; step++) {
      for (int i = 1; i < N - 1; i++) b[i] = a[i - 1] + a[i + 1];
      for (int i = 0; i < N; i++) a[i] = b[i] % 100;
    }
    // CHECK: :[[@LINE+1]]: stays serial: 'a[i]' is 'a[i - 1]' of another iteration
    for (int i = 1; i < N; i++) a[i] = (a[i] + a[i - 1]) % 100;
    // CHECK: :[[@LINE+1]]: stays serial: its iterations may depend on each other
    for (int i = 0; i < N; i++) b[key[i]] = i;
    for (int i = 0; i < N; i++) total += a[i];
  }
  // CHECK: :[[@LINE+1]]: stays serial: the clause 'seq' rules out a kernel
#pragma acc parallel loop seq
  for (int i = 1; i < 3; i++)
#pragma acc loop
    for (int j = 0; j < SIDE; j++) grid[i][j] += grid[i - 1][j];
  printf("%.0f %d\n", total, grid[2][5]);
  show("kernels");
}

static void atomics(void) {
  int next = 0, flag = 0, mask = 0, bins[50] = {0};
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    int ticket, seen;
#pragma acc atomic update
    bins[key[i]] += 2;
#pragma acc atomic capture
    ticket = next++;
#pragma acc atomic write
    flag = 7;
#pragma acc atomic read
    seen = flag;
#pragma acc atomic
    mask = 1 << i % 20 | mask;
    b[ticket] = seen;
  }
  printf("%d %d %d %d\n", next, flag, mask, bins[7]);
  show("atomics");
}

static void runtime(void) {
#ifdef _OPENACC
  acc_init(acc_device_nvidia);
  acc_init_device(0, acc_device_nvidia);
  int *device = acc_malloc(sizeof a);
  acc_memcpy_to_device(device, acc_copyin(a, sizeof a), sizeof a);
#else
  int *device = a;
#endif
#pragma acc parallel loop deviceptr(device) present(b)
  for (int i = 0; i < N; i++) b[i] = device[i] + 1;
#ifdef _OPENACC
  if (acc_wait_any(2, (int[]){acc_async_sync, 1}) != 1) return;
  acc_wait_all();
  acc_copyout(b, sizeof b);
  acc_free(device);
#endif
  show("runtime");
}

#pragma acc routine gang
static void scale(int by) {
#pragma acc loop gang
  for (int i = 0; i < N; i++) b[i] *= by;
}

static void gangs(int *space) {
#pragma acc parallel
  scale(3);
#pragma acc parallel private(space[0 : 2])
  {
#pragma acc loop gang
    for (int i = 0; i < N; i++) {
      space[0] = a[i], space[1] = b[i];
      a[i] = space[i % 2];
    }
  }
  int work[4];
#pragma acc parallel loop
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < 4; k++) work[k] = a[i] + k;
    b[i] += work[i & 3];
  }
  show("gangs");
}

int main(void) {
  parallel();
  kernels();
  atomics();
  runtime();
  gangs((int[2]){0});
}
