// Once main has called pthread_exit, the system no longer describes the process under its number.
//
// RUN: %same %s -pthread
// RUN: %gpu-kparcc -O1 -pthread %s -o %t && %moves-at-most 5 %t
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>

enum { N = 100000 };
static pthread_t main_thread;

static void step(long *a) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) a[i] += i;
}

static void *work(void *unused) {
  (void)unused;
  pthread_join(main_thread, NULL);
  long *a = calloc(N, sizeof *a);
  int file = fileno(tmpfile());
  for (int t = 0; t < 10; t++) step(a);
  printf("wrote %zd\n", writev(file, &(struct iovec){a, N * sizeof *a}, 1));
  long *mapped = mmap(NULL, N * sizeof *a, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  step(mapped);
  printf("%ld %ld\n", a[N - 1], mapped[N - 1]);
  exit(0);
}

int main(void) {
  pthread_t worker;
  main_thread = pthread_self();
  pthread_create(&worker, NULL, work, NULL);
  pthread_exit(NULL);
}
