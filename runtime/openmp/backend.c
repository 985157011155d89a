/* The host backends. Generated code runs the loops itself, so only memory is left to them. */
#include "openmp/backend.h"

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

static char cpu_name[128] = "CPU";

static void read_cpu_name(void) {
  FILE *file = fopen("/proc/cpuinfo", "re");
  if (!file) return;
  char line[256];
  while (fgets(line, sizeof line, file))
    if (sscanf(line, "model name : %127[^\n]", cpu_name) == 1) break;
  fclose(file);
}

static const char *hardware(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_cpu_name);
  return cpu_name;
}

#define HOST_FUNCTIONS                                                                             \
  .hardware = hardware, .allocate = allocate, .release = release, .fill = fill, .move = move,      \
  .send = send, .fetch = fetch, .fence = fence

const struct kpar_backend kpar_serial_backend = {"serial", KPAR_BACKEND_SERIAL, HOST_FUNCTIONS};
const struct kpar_backend kpar_openmp_backend = {"openmp", KPAR_BACKEND_OPENMP, HOST_FUNCTIONS};
