// Data stays on the device wherever it lies: in a function's static array, a constant table, a
// mapping, a block larger than the device, and on the stack if a directive names it.
//
// RUN: %same %s
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && env KPAR_STANDIN_MEMORY=16000000 %moves-at-most 10 %t.gpu
// RUN: %gpu-kparcc -O2 -flto %s -o %t.lto && %moves-at-most 12 %t.lto
// RUN: not env KPAR_GUARD=0 %moves-at-most 50 %t.gpu 2>&1 | grep 'launches moved'
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 50001, STEPS = 40 };
static const long weights[N] = {[7] = 3, [N - 1] = 5};
static jmp_buf back;

static void run(const char *name, long *a) {
  for (int t = 0; t < STEPS; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) a[i] += weights[i] + t;
  }
  printf("%s %ld %ld\n", name, a[7], a[N - 1]);
}

__attribute__((noinline)) static void on_stack(int way) {
  long local[N] = {way};
  if (way == 0) {
#pragma kpar enter data copyin(local)
    run("entered", local);
    return;
  }
#pragma kpar data copy(local)
  {
    run("region", local);
    if (way == 1) longjmp(back, 1);
  }
}

int main(void) {
  static long own[N], other[N] = {1};
  run("static", own), run("initialised", other);
  run("mapped",
      mmap(NULL, N * sizeof(long), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  long *vast = calloc(100, N * sizeof(long));
  run("slice", vast + 50 * N);
  on_stack(0);
  if (!setjmp(back)) on_stack(1);
  on_stack(2);
  return 0;
}
