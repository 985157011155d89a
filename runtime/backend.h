/* What differs between the backends. */
#ifndef KPAR_BACKEND_H
#define KPAR_BACKEND_H

#include "memory/object.h"
#include "runtime.h"

#include <kpar/launch.h>

/* Produces or consumes the `bytes` at `offset` in a transfer. Several threads may call it at once,
 * for different parts. */
typedef void kpar_chunk_handler(void *context, size_t offset, char *buffer, size_t bytes);

/* Work on the device happens in the order of the calls. Every function is thread-safe, and a
 * failure is fatal. On the host backends, device memory is host memory. */
struct kpar_backend {
  const char *name;
  enum kpar_backend_kind kind;

  /* KPAR_DEVICE or KPAR_PINNED memory, aligned to 256; null when there is none left. */
  void *(*allocate)(int space, size_t bytes);
  void (*release)(int space, void *memory, size_t bytes);

  /* These may return before the device has done the work. */
  void (*fill)(void *device, int byte, size_t bytes);
  void (*move)(void *to, const void *from, size_t bytes); /* no side is ordinary host memory */
  void (*send)(void *device, size_t bytes, kpar_chunk_handler *produce, void *context);

  /* These wait. */
  void (*fetch)(const void *device, size_t bytes, kpar_chunk_handler *consume, void *context);
  void (*fence)(void);

  /* The rest is null on the host backends. */
  void (*copy_rows)(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                    size_t rows);
  /* Finds memory that the program got from the device's own interface. */
  bool (*locate)(uintptr_t address, struct kpar_object *object);
  /* These two need the memory lock. */
  void (*launch)(struct kpar_launch *launch);
  void (*unload)(struct kpar_module *module);
  void *(*stream)(void);
  /* The device is not to be used again; releasing its memory does nothing from now on. */
  void (*close)(const char *why);
};

/* Set before the tools start, and never changed. */
extern const struct kpar_backend *kpar_backend;

/* By KPAR_BACKEND, or by what the program and the machine have. */
const struct kpar_backend *kpar_choose_backend(void);

extern const struct kpar_backend kpar_serial_backend, kpar_openmp_backend, kpar_cuda_backend;

/* Opens the GPU, or says in `why` that there is none. */
bool kpar_cuda_open(char *why, size_t size);

/* Of the open GPU. */
unsigned kpar_cuda_ordinal(void);
const char *kpar_cuda_name(void);

const char *kpar_cpu_name(void);

/* Fails if the program has replaced a function by which OpenMP's threads share out a loop. */
void kpar_check_openmp(void);

#endif
