// What a tool hears from a GPU: device ids, spaces, teams, transfers inside their kernel, fences.
// RUN: %cc -shared -fPIC %S/Inputs/printer.c -o %t.so
// RUN: %gpu-kparcc -O1 %s -o %t
// RUN: %on-gpu KPAR_STANDIN_DEVICES=4 KPAR_DEVICE=3 KPAR_TOOLS_LIBS=%t.so %t > %t.gpu
// RUN: grep -vE 'tool: (output|request|given|(begin|end) context)' %t.gpu | FileCheck %s
// RUN: env KPAR_BACKEND=serial KPAR_TOOLS_LIBS=%t.so %t > %t.serial
// RUN: FileCheck %s --check-prefix=SERIAL --input-file=%t.serial --implicit-check-not=Cuda
// SERIAL: begin for [rows] on 0x1{{$}}
// SERIAL: begin fence [kpar_fence] on 0{{$}}
#include <kpar.h>
enum { N = 100 };
static int a[N];

static void kernels(void) {
  int sum = 0;
  // CHECK: begin for [rows] on 0x2060001
  // CHECK-NEXT: allocate Cuda [a] [[#PAGE:]]
  // CHECK-NEXT: begin copy [[#PAGE]] to Cuda [a] from Host [a]
  // CHECK-NEXT: end copy
  // CHECK-NEXT: end for
#pragma kpar team name("rows")
  for (int row = 0; row < 10; row++)
#pragma kpar parallel_for name("inner")
    for (int i = 0; i < 10; i++) a[10 * row + i] += i;
  // CHECK-NEXT: begin reduce [teams]
  // CHECK-NEXT: end reduce
#pragma kpar team reduce(+ : sum) name("teams")
  for (int i = 0; i < N; i++) sum += i;
  // CHECK-NEXT: begin for [host] on 0x1000001
  // CHECK-NEXT: begin copy [[#PAGE]] to Host [a] from Cuda [a]
  // CHECK-NEXT: end copy
  // CHECK-NEXT: end for
#pragma kpar parallel_for on(host) name("host")
  for (int i = 0; i < N; i++) a[i] = sum;
}

static void residence(void) {
  // CHECK-NEXT: begin copy [[#PAGE]] to Cuda [a] from Host [a]
  // CHECK-NEXT: end copy
  // CHECK-NEXT: begin fence [#pragma kpar fence] on 0x2000000
  // CHECK-NEXT: end fence
#pragma kpar data copyin(a)
  {
#pragma kpar fence
  }
  // CHECK-NEXT: begin fence [kpar_fence] on 0x2000000
  // CHECK-NEXT: end fence
  kpar_fence();
}

static void views(void) {
  KPAR_VIEW(int) device, pinned;
  // CHECK-NEXT: allocate Cuda [device] 24
  // CHECK-NEXT: allocate CudaHostPinned [pinned] 24
  kpar_view_alloc(&device, KPAR_DEVICE, "device", 2, 3);
  kpar_view_alloc(&pinned, KPAR_PINNED | KPAR_LAYOUT_LEFT, "pinned", 2, 3);
  // CHECK-NEXT: begin copy 24 to Cuda [device] from Host [Scalar]
  // CHECK-NEXT: end copy
  kpar_view_fill(device, 1);
  // CHECK-NEXT: begin copy 24 to CudaHostPinned [pinned] from Cuda [device]
  // CHECK-NEXT: end copy
  kpar_deep_copy(pinned, device);
  // CHECK-NEXT: begin copy 8 to Host [] from Cuda [device]
  // CHECK: deallocate Cuda [a] [[#PAGE]]
  kpar_copy(a, device.data, 8);
}

int main(void) {
  kernels();
  residence();
  views();
  return 0;
}
