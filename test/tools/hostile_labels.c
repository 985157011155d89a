// A label is only ever text, in the table, the trace and the tuning file.
// RUN: %gpu-kparcc -O2 %s -o %t
// RUN: rm -f %t.tuning
// RUN: %on-gpu KPAR_PROFILE=%t.json KPAR_TUNE=%t.tuning %t 2>%t.table

// RUN: FileCheck %s --check-prefix=TABLE --input-file=%t.table
// RUN: not grep -E '.{81}' %t.table
// TABLE-DAG: "q" \b %s%n\n\x1b\xff é
// TABLE-DAG: xxxx...xxxx{{x*}}1
// TABLE-DAG: xxxx...xxxx{{x*}}2

// RUN: %python %S/Inputs/show_trace.py %t.json > %t.events
// RUN: FileCheck %s --check-prefix=TRACE --input-file=%t.events
// RUN: grep -cE 'kernel "x{9999}[12]"' %t.events | grep -x 2
// TRACE-DAG: X kernel "\"q\" \\b %s%n\n\u001b\u00ff \u00e9"
// TRACE-DAG: X region "\"q\" \\b %s%n\n\u001b\u00ff \u00e9"

// The second run reads the labels back, and adds its samples to those of the first.
// RUN: %on-gpu KPAR_TUNE=%t.tuning %t 2>&1 | count 0
// RUN: FileCheck %s --check-prefix=FILE --input-file=%t.tuning
// RUN: grep -cE 'kernel_name"="x{9999}[12]"' %t.tuning | grep -x 2
// FILE: problem {{.*}} "kokkos.kernel_name"="\"q\" \\b %s%n\n\x1b\xff é" "kokkos.kernel_type"=
// FILE-NEXT: tried 2

#include <kpar.h>
#include <string.h>

static void run(const char *label) {
  static int a[100];
#pragma kpar parallel_for name(label)
  for (int i = 0; i < 100; i++) a[i] = i;
}

int main(void) {
  const char *odd = "\"q\" \\b %s%n\n\x1b\xff é";
  static char long_one[10001];
  memset(long_one, 'x', 9999);
  kpar_push_region(odd);
  run(odd);
  kpar_pop_region();
  for (long_one[9999] = '1'; long_one[9999] <= '2'; long_one[9999]++) run(long_one);
  return 0;
}
