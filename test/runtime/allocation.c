// kpar_alloc, kpar_free and kpar_copy, in a program that plain cc builds.
//
// RUN: %cc -O1 %s -lkpar -o %t
// RUN: %t | FileCheck %s
// RUN: %on-gpu %t | FileCheck %s
// RUN: %gpu-case %s --prints='0 wrong'
#include <kpar.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int spaces[] = {KPAR_HOST, KPAR_DEVICE, KPAR_PINNED};

/* From ordinary memory through two spaces and back, with a shift within the second. */
static int round_trip(int first, int second, size_t bytes) {
  unsigned char *in = malloc(bytes), *out = malloc(bytes + 1);
  char *a = kpar_alloc(first | KPAR_UNINITIALIZED, "a", bytes),
       *b = kpar_alloc(second, NULL, bytes + 1);
  int wrong = (uintptr_t)a % 64 || (uintptr_t)b % 64;
  kpar_copy(out, b, bytes + 1);
  for (size_t i = 0; i < bytes; i++) wrong |= out[i], in[i] = (unsigned char)(i % 251 + 1);
  kpar_copy(a, in, bytes);
  kpar_copy(b, a, bytes);
  kpar_copy(b + 1, b, bytes);
  kpar_copy(out, b + 1, bytes);
  wrong |= memcmp(in, out, bytes) != 0;
  kpar_free(a), kpar_free(b), free(in), free(out);
  return wrong != 0;
}

static jmp_buf recovery;

static void recover(const char *message) {
  puts(message);
  longjmp(recovery, 1);
}

int main(void) {
  int wrong = round_trip(KPAR_DEVICE, KPAR_DEVICE, (17 << 20) + 3);
  wrong += round_trip(KPAR_HOST, KPAR_HOST, (5 << 20) + 3);
  for (int i = 0; i < 9; i++) wrong += round_trip(spaces[i / 3], spaces[i % 3], 1001);
  for (int i = 0; i < 3; i++) {
    void *empty = kpar_alloc(spaces[i], "empty", 0);
    wrong += !empty || kpar_alloc(spaces[i], "vast", SIZE_MAX) ||
             kpar_alloc(spaces[i], "vast", 1ul << 50);
    kpar_free(empty);
  }
  kpar_free(NULL);
  // CHECK: {{^}}0 wrong
  printf("%d wrong\n", wrong);

  static char local[200], *field;
  field = kpar_alloc(KPAR_DEVICE, "field", 100);
  kpar_set_error_handler(recover);
  // CHECK-NEXT: kpar_copy: 200 bytes run past the end of the destination 'field'
  if (!setjmp(recovery)) kpar_copy(field, local, sizeof local);
  // CHECK-NEXT: kpar_copy: the source is null
  if (!setjmp(recovery)) kpar_copy(local, NULL, 1);
  // CHECK-NEXT: kpar_free: {{.*}} is inside 'field', not at its start
  if (!setjmp(recovery)) kpar_free(field + 1);
  // CHECK-NEXT: kpar_free: {{.*}} did not come from kpar_alloc
  if (!setjmp(recovery)) kpar_free(local);
  // CHECK-NEXT: kpar_free: {{.*}} was freed already
  if (!setjmp(recovery)) kpar_free(field), kpar_free(field);
  // CHECK-NEXT: kpar_alloc of 'x': 9 is not KPAR_HOST
  if (!setjmp(recovery)) kpar_alloc(9, "x", 1);
  kpar_set_error_handler(NULL);
  return 0;
}
