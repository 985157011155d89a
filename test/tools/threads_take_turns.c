// Eight threads launch at once. The tool, which aborts on any overlap, hears every kernel.
// Regions inside a kernel reach the profiler, but not a library, which keeps a single stack.
// RUN: %cc -shared -fPIC %S/Inputs/printer.c -o %t.so
// RUN: %kparcc -O2 -pthread %s -o %t
// RUN: env KPAR_TOOLS_LIBS=%t.so KPAR_PROFILE=1 OMP_NUM_THREADS=2 %t >%t.events 2>%t.table
// RUN: grep -c 'begin reduce .count' %t.events | grep -x 400
// RUN: grep -c 'push .round' %t.events | grep -x 400
// RUN: not grep 'push .inside' %t.events
// RUN: FileCheck %s --input-file=%t.table --implicit-check-not=misses

// CHECK-DAG: % 400 {{.*}} count
// CHECK-DAG: % 400 {{.*}} round
// CHECK-DAG: % 100 {{.*}} inside

#include <kpar.h>
#include <pthread.h>

static void *work(void *wrong) {
  for (int round = 0; round < 50; round++) {
    kpar_push_region("round");
    kpar_free(kpar_alloc(KPAR_HOST, "block", 100));
    long sum = 0;
#pragma kpar parallel_reduce(+ : sum) name("count")
    for (int i = 0; i < 10000; i++) sum += i % 2;
    if (sum != 5000) *(int *)wrong = 1;
    kpar_pop_region();
  }
  return NULL;
}

int main(void) {
  pthread_t threads[8];
  int wrong = 0;
  for (int i = 0; i < 8; i++) pthread_create(&threads[i], NULL, work, &wrong);
#pragma kpar parallel_for on(host)
  for (int i = 0; i < 100; i++) {
    kpar_push_region("inside");
    kpar_pop_region();
  }
  for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
  return wrong;
}
