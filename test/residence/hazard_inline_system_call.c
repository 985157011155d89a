// RUN: %same %s
// RUN: %gpu-kparcc -O2 %s -o %t.gpu && %on-gpu %t.gpu 2>&1 | FileCheck %s
// CHECK: kpar: data is copied at every launch, since {{.*}} system calls of its own{{.*}} KPAR_TRUST=
// The program makes system calls by inline assembly, as some libraries do, so no function of the C
// library sees the arrays. It ignores the calls' results.
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { N = 1 << 17 };

static void transfer(long number, long fd, void *data, long bytes) {
#ifdef __x86_64__
  register long offset __asm__("r10") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(fd), "S"(data), "d"(bytes), "r"(offset)
                   : "rcx", "r11", "memory");
#else
  syscall(number, fd, data, bytes, 0L);
#endif
}

int main(void) {
  long *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b);
  FILE *file = tmpfile();
  if (!file) return 1;
  for (int t = 0; t < 4; t++) {
#pragma kpar parallel_for
    for (int i = 0; i < N; i++) a[i] += b[i] + i + t, b[i] = -1;
    transfer(SYS_pwrite64, fileno(file), a, N * sizeof *a);
    transfer(SYS_pread64, fileno(file), b, N * sizeof *b);
  }
  unsigned long sum = 0;
  for (int i = 0; i < N; i++) sum = sum * 31 + a[i] + b[i];
  printf("sum %lu\n", sum);
}
