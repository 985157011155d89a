// A tool gets its kernels fenced unless it declines. The profiler and a settled tuner add no wait.
// RUN: %cc -shared -fPIC %S/Inputs/printer.c -o %t.so
// RUN: %gpu-kparcc -O2 %s -o %t
// DEFINE: %{calls} = KPAR_STANDIN_LOG=- %t 2>&1 >/dev/null | sed -n '/^from here/,/^to here/p' | FileCheck %s

// RUN: %on-gpu %{calls} --implicit-check-not=Synchronize
// RUN: %on-gpu KPAR_TOOLS_LIBS=%t.so %{calls} --check-prefix=FENCED
// RUN: %on-gpu KPAR_TOOLS_LIBS=%t.so PRINTER_DECLINES_FENCES=1 %{calls} --implicit-check-not=Synchronize
// The profiler reads the events that it has found to be reached.
// RUN: %on-gpu KPAR_PROFILE=%t.json %{calls} --implicit-check-not='{{(Stream|Ctx)Synchronize}}'
// RUN: rm -f %t.tuning
// RUN: %on-gpu KPAR_TUNE=%t.tuning %{calls} --implicit-check-not=Synchronize

// CHECK-COUNT-2: cuLaunchKernel
// FENCED: cuLaunchKernel
// FENCED: Synchronize
// FENCED: cuLaunchKernel
// FENCED: Synchronize

#include <kpar.h>
#include <stdio.h>

static void step(int *a) {
  kpar_push_region("step");
#pragma kpar parallel_for
  for (int i = 0; i < 10; i++) a[i]++;
  kpar_pop_region();
}

int main(void) {
  int *a = kpar_alloc(KPAR_DEVICE, "a", 10 * sizeof *a);
  for (int round = 0; round < 120; round++) step(a);
  fputs("from here\n", stderr);
  step(a);
  step(a);
  fputs("to here\n", stderr);
  return 0;
}
