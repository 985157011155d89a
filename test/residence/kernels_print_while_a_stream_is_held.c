// One thread holds the streams and uses the GPU's data, while another launches a kernel that
// prints, and meets a directive of which kpar warns.
//
// RUN: %same %s -pthread
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { N = 20000 };
static long *watched;
static sem_t holding;

static void *monitor(void *stream) {
  flockfile(stream);
  sem_post(&holding);
  usleep(200000);
  printf("monitor %ld\n", watched[N - 1]);
  funlockfile(stream);
  return NULL;
}

static pthread_t start_monitor(FILE *stream) {
#pragma kpar parallel_for
  for (int i = 0; i < N; i++) watched[i] += i;
  pthread_t thread;
  pthread_create(&thread, NULL, monitor, stream);
  sem_wait(&holding);
  return thread;
}

int main(void) {
  watched = calloc(N, sizeof *watched);
  sem_init(&holding, 0, 0);
  pthread_t thread = start_monitor(stdout);
#pragma kpar parallel_for
  for (int i = 0; i < 10; i++)
    if (i == 7) printf("kernel %d\n", i);
  pthread_join(thread, NULL);

  long *shared =
      mmap(NULL, N * sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  thread = start_monitor(stderr);
#pragma kpar data copy(shared[0 : N])
  pthread_join(thread, NULL);
}
