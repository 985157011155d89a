// KPAR_PROFILE's values, one profile for each MPI rank, and a table of bounded size.
// RUN: rm -rf %t.d && mkdir %t.d
// RUN: %cc -O2 %s -lkpar -o %t

// RUN: env KPAR_PROFILE=0 %t 2>&1 | count 0
// RUN: not env KPAR_PROFILE=out.txt %t 2>&1 | FileCheck %s --check-prefix=VALUE
// VALUE: kpar: error: KPAR_PROFILE is "out.txt"; use 1 for a table, or FILE.json
// RUN: not env KPAR_PROFILE=%t.d/absent/p.json %t 2>&1 | FileCheck %s --check-prefix=PATH
// PATH: kpar: error: KPAR_PROFILE: cannot write {{.*}}absent/p.json: No such file
// RUN: ln -s /dev/full %t.d/full.json
// RUN: env KPAR_PROFILE=%t.d/full.json %t 2>&1 | FileCheck %s --check-prefixes=FULL,CHECK
// FULL: full.json is incomplete: No space left

// RUN: env OMPI_COMM_WORLD_RANK=0 KPAR_PROFILE=%t.d/p.json %t 2>&1 | grep 'profile of rank 0,'
// RUN: env PMI_RANK=12 KPAR_PROFILE=%t.d/p.json %t 2>&1 | grep 'profile of rank 12,'
// RUN: %python %S/Inputs/show_trace.py %t.d/p.0.json | grep -c 'X region' | grep -x 6000
// RUN: %python %S/Inputs/show_trace.py %t.d/p.12.json | grep -c 'X region' | grep -x 6000
// RUN: not test -e %t.d/p.json

// CHECK: % 5000 {{.*}} (other names)
// CHECK: % 951 {{.*}} (the rest)

#include <kpar.h>
#include <malloc.h>
#include <stdio.h>

static size_t heap_after(int first, int end) {
  for (int step = first; step < end; step++) {
    char name[32];
    snprintf(name, sizeof name, "step %d", step);
    kpar_push_region(name);
    kpar_pop_region();
  }
  return mallinfo2().uordblks;
}

int main(void) {
  size_t early = heap_after(0, 2000);
  return heap_after(2000, 6000) > early + 4000;
}
