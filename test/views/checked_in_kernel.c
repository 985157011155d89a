// With --kpar-check, an index that is out of bounds in a kernel names the line and the view.
// RUN: %kparcc --kpar-check %s -o %t
// RUN: not %t 2>&1 | FileCheck %s
// RUN: %gpu-case %s --kpar-check --status=1 '--prints=index 10 is outside dimension 0, of extent 10 (view "short one")' \
// RUN:   --no-sanitizer='traps on purpose'

#include <kpar.h>

int main(int argc, char **argv) {
  KPAR_VIEW(int) v;
  kpar_view_alloc(&v, KPAR_DEVICE, "short one", 10);
// CHECK: kpar: error: {{.*}}checked_in_kernel.c:[[@LINE+2]]: index 10 is outside dimension 0, of extent 10 (view "short one")
#pragma kpar parallel_for
  for (int i = 0; i < 10 + argc; i++) KPAR_AT(v, i) = i;
  kpar_fence();
  return 0;
}
