// RUN: %kparcc -O2 -pthread %s -o %t
// RUN: env OMP_NUM_THREADS=64 %t | FileCheck %s
// CHECK: 25000 33333
/* The threads' copies of small array targets lie in the caller's frame only while they are few. */
#include <pthread.h>
#include <stdio.h>

static void *count(void *unused) {
  long fourths[4] = {0}, thirds[3] = {0};
#pragma kpar parallel_reduce(+ : fourths, thirds)
  for (int i = 0; i < 100000; i++) {
    fourths[i % 4]++;
    thirds[i % 3]++;
  }
  printf("%ld %ld\n", fourths[1], thirds[1]);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 128 << 10);
  return pthread_create(&thread, &attributes, count, NULL) || pthread_join(thread, NULL);
}
