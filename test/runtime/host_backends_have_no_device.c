// On the host the calls for CUDA libraries give what plain C would use, and a handler that returns
// does not stop the exit.
// RUN: %cc -std=c99 %s -lkpar -o %t
// RUN: { %t 2>&1 || echo "status $?"; } | FileCheck %s --match-full-lines
// CHECK: openmp: stream 0, same pointer 1, device memory 7
// CHECK-NEXT: handler: kpar_free: {{.*}}
// CHECK-NEXT: kpar: error: kpar_free: {{.*}}
// CHECK-NEXT: status 1
#include <kpar.h>
#include <stdio.h>

static void handler(const char *message) { printf("handler: %s\n", message); }

int main(void) {
  int *device = kpar_alloc(KPAR_DEVICE, "device", sizeof *device), local = 7;
  kpar_copy(device, &local, sizeof local);
  printf("%s: stream %d, same pointer %d, device memory %d\n", kpar_backend_name(),
         kpar_cuda_stream() != NULL, kpar_device_pointer(&local) == &local, *device);
  kpar_set_error_handler(handler);
  kpar_free(&local);
  return 0;
}
