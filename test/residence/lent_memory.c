// Memory that a call keeps, or uses without a fault, is never guarded meanwhile: buffers of streams
// and of asynchronous reads, locks beside an array, a coroutine's stack, and the driver's own
// copies.
//
// RUN: %same %s -pthread
// RUN: %gpu-case %s -pthread --arg=driver --prints='copied 7 7'
#define _GNU_SOURCE
#include <aio.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>

enum { N = 40000 };

static void add(char *a, int n, int by) {
#pragma kpar parallel_for
  for (int i = 0; i < n; i++) a[i] += by;
}

static void streams(void) {
  char *block = calloc(3, N), *name = block + 2 * N;
  FILE *file = tmpfile();
  setvbuf(file, block, _IOFBF, N);
  fputs("kept in the buffer", file);
  add(block + N, N, 1), add(block, N, 0);
  int flushed = fflush(file);
  struct aiocb request = {.aio_fildes = fileno(file), .aio_buf = block + N, .aio_nbytes = 4};
  aio_read(&request);
  add(block + N + 4, N, 1);
  aio_suspend((const struct aiocb *[]){&request}, 1, NULL);
  long got = aio_return(&request);
  printf("%d %ld %.4s %d\n", flushed, got, block + N, block[N + 9]);
  add(name + 8, 1, '/');
  printf("%d\n", stat(name + 8, (struct stat *)(name + 4000)));
  fclose(file);
  free(block);
}

static struct {
  pthread_mutex_t lock;
  char counts[N];
} shared = {PTHREAD_MUTEX_INITIALIZER, {0}};

static void *count(void *unused) {
  for (int round = 0; round < 40; round++) {
    pthread_mutex_lock(&shared.lock);
    add(shared.counts, 100, 1);
    pthread_mutex_unlock(&shared.lock);
  }
  return unused;
}

static void coroutine(void) {
  char local[N] = {0};
  add(local, N, 2), add(local, N, 3);
  printf("coroutine %d\n", local[N - 1]);
}

static void with_driver(void) {
  int (*copy)(void *, const void *, size_t, void *), (*allocate)(void **, size_t), (*wait)(void *);
  char *a = calloc(N, 1), *b = calloc(N, 1);
  add(a, N, 7), add(b, N, 1);
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), *device;
  *(void **)&copy = dlsym(driver, "cuMemcpyAsync");
  *(void **)&allocate = dlsym(driver, "cuMemAlloc_v2");
  *(void **)&wait = dlsym(driver, "cuStreamSynchronize");
  if (allocate(&device, N) || copy(device, a, N, NULL) || copy(b, device, N, NULL) || wait(NULL))
    exit(2);
  printf("copied %d %d\n", b[0], b[N - 1]);
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1) return with_driver(), 0;
  streams();
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, count, NULL);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  printf("counted %d\n", shared.counts[99]);
  ucontext_t here, there;
  getcontext(&there);
  there.uc_stack = (stack_t){.ss_sp = malloc(1 << 21), .ss_size = 1 << 21};
  there.uc_link = &here;
  makecontext(&there, coroutine, 0);
  return swapcontext(&here, &there);
}
