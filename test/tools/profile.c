// The profiler's table and trace, on the host and on a GPU.
// RUN: %gpu-kparcc -O2 %s -o %t
// RUN: env KPAR_BACKEND=openmp KPAR_PROFILE=1 %t 2>&1 | FileCheck %s --check-prefixes=CHECK,HOST --implicit-check-not=again
// RUN: %on-gpu KPAR_PROFILE=%t.json %t 2>%t.table
// RUN: FileCheck %s --input-file=%t.table --check-prefixes=CHECK,GPU --implicit-check-not=again
// RUN: not grep -E '.{81}' %t.table
// RUN: %python %S/Inputs/show_trace.py %t.json | FileCheck %s --check-prefix=TRACE
// RUN: %gpu-case %s --env=KPAR_PROFILE=1 '--prints=2  host to device'

// CHECK: kpar: profile, {{openmp|cuda}} on
// CHECK: time share calls per call kernel
#include <kpar.h>
#include <stdlib.h>

int main(void) {
  enum { N = 50000 };
  double *x = calloc(N, sizeof *x), *y = calloc(N, sizeof *y), sum = 0;
  kpar_free(kpar_alloc(KPAR_DEVICE, "first", 3000000));
  kpar_free(kpar_alloc(KPAR_DEVICE, "second", 2000000));
  kpar_push_region("time loop");
  for (int step = 0; step < 10; step++) {
// CHECK-DAG: {{[0-9.]+}}% 10 {{.*}}s relax profile.c:[[@LINE+1]]
#pragma kpar parallel_for name("relax")
    for (int i = 0; i < N; i++) y[i] += x[i] + 1;
  }
  kpar_pop_region();
  kpar_mark_event("done");
// CHECK-DAG: {{[0-9.]+}}% 1 {{.*}}s main@profile.c:[[@LINE+1]]{{$}}
#pragma kpar parallel_reduce(+ : sum)
  for (int i = 0; i < 1000; i++) sum += i;
  return y[N - 1] != 10 || sum != 499500;
}

// CHECK: % 1 {{.*}}s time loop
// HOST: 0 B 0 host to device
// HOST: 3.00 MB Host
// GPU: 80{{.}} kB 2 host to device
// GPU: 3.0{{.}} MB Cuda
// GPU: pulled back by the host

// TRACE-DAG: C memory "Cuda" {"bytes": 3000000}
// TRACE-DAG: X copy "send x" {"bytes": 40{{[0-9]+[}]}} on host
// TRACE-DAG: X copy "fetch y" {"bytes": {{[0-9]+[}]}} on host
// TRACE-DAG: X kernel "relax" {"site": "profile.c:{{[0-9]+}}"} on gpu
// TRACE-DAG: X region "time loop"
// TRACE-DAG: i event "done"
