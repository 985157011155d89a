/* The host backends. Generated code runs the loops itself, so only memory is left to them. */
#include "backend.h"

#include "error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(int space, size_t bytes) {
  (void)space;
  void *memory;
  return posix_memalign(&memory, 256, bytes) ? NULL : memory;
}

static void release(int space, void *memory, size_t bytes) {
  (void)space, (void)bytes;
  free(memory);
}

static void fill(void *device, int byte, size_t bytes) { memset(device, byte, bytes); }

static void move(void *to, const void *from, size_t bytes) { memcpy(to, from, bytes); }

static void send(void *device, size_t bytes, kpar_chunk_handler *produce, void *context) {
  produce(context, 0, device, bytes);
}

static void fetch(const void *device, size_t bytes, kpar_chunk_handler *consume, void *context) {
  consume(context, 0, (char *)device, bytes);
}

/* A host kernel has finished when its loop has. */
static void fence(void) {}

#define HOST_MEMORY                                                                                \
  .allocate = allocate, .release = release, .fill = fill, .move = move, .send = send,              \
  .fetch = fetch, .fence = fence

const struct kpar_backend kpar_serial_backend = {"serial", KPAR_BACKEND_SERIAL, HOST_MEMORY};
const struct kpar_backend kpar_openmp_backend = {"openmp", KPAR_BACKEND_OPENMP, HOST_MEMORY};

static const void *home_of(const char *symbol) {
  Dl_info info;
  const void *address = dlsym(RTLD_DEFAULT, symbol);
  return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* Codes that build without OpenMP often define these. Each thread would then run every iteration.
 */
void kpar_check_openmp(void) {
  static const char *const needed[] = {"omp_get_thread_num", "omp_get_num_threads",
                                       "omp_get_max_threads"};
  const void *openmp = home_of("GOMP_parallel");
  for (size_t i = 0; openmp && i < sizeof needed / sizeof *needed; i++)
    if (home_of(needed[i]) != openmp)
      kpar_fail(
          "the program defines its own %s, in place of the one that OpenMP's loops need; make "
          "that definition static, or rename it",
          needed[i]);
}

static char cpu_name[128] = "CPU";

static void read_cpu_name(void) {
  FILE *file = fopen("/proc/cpuinfo", "re");
  if (!file) return;
  char line[256];
  while (fgets(line, sizeof line, file))
    if (sscanf(line, "model name : %127[^\n]", cpu_name) == 1) break;
  fclose(file);
}

const char *kpar_cpu_name(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_cpu_name);
  return cpu_name;
}
