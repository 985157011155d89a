/* What differs between the backends. */
#ifndef KPAR_BACKEND_H
#define KPAR_BACKEND_H

#include "memory/object.h"
#include "runtime.h"

#include <kpar/launch.h>

/* Produces or consumes the `bytes` at `offset` in a transfer. Several threads may call it at once,
 * for different parts. */
typedef void kpar_chunk_handler(void *context, size_t offset, char *buffer, size_t bytes);

/* The values are those of the Kokkos Tools interface. */
enum kpar_backend_kind { KPAR_BACKEND_SERIAL, KPAR_BACKEND_OPENMP, KPAR_BACKEND_CUDA };

/* Work on the device happens in the order of the calls. Every function is thread-safe, and a
 * failure is fatal. On the host backends, device memory is host memory. */
struct kpar_backend {
  const char *name;
  enum kpar_backend_kind kind;
  const char *(*hardware)(void); /* its model */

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
  const char *device_space, *pinned_space; /* as the tools know them */
  /* Or says why not. Any later call that finds the device reset by the program first calls `lost`,
   * for which releasing memory does nothing. */
  bool (*open)(void (*lost)(void), char *why, size_t size);
  void (*notice_reset)(void); /* does only that */
  unsigned (*ordinal)(void);  /* of the open device */
  void (*copy_rows)(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                    size_t rows);
  /* Finds memory that the program got from the device's own interface. */
  bool (*locate)(uintptr_t address, struct kpar_object *object);
  /* These two need the memory lock. */
  bool (*launch)(struct kpar_launch *launch); /* or declines, having run nothing */
  void (*unload)(struct kpar_module *module);
  void *(*stream)(void);
  /* See kpar_mark_record and its relatives. */
  struct kpar_mark *(*record_mark)(void);
  bool (*mark_reached)(struct kpar_mark *mark);
  double (*mark_seconds)(struct kpar_mark *from, struct kpar_mark *to);
  void (*recycle_mark)(struct kpar_mark *mark);
  /* The device is not to be used again; releasing its memory does nothing from now on. */
  void (*close)(const char *why);
};

/* Set before the tools start. It changes only in the child of a fork. */
extern const struct kpar_backend *kpar_backend;

static inline void kpar_device_notice_reset(void) {
  if (kpar_backend->notice_reset) kpar_backend->notice_reset();
}

/* By KPAR_BACKEND, or by what the program and the machine have. */
const struct kpar_backend *kpar_choose_backend(void);

/* Whether that choice may yet be a GPU. */
bool kpar_gpu_possible(void);

extern const struct kpar_backend kpar_serial_backend, kpar_openmp_backend, kpar_cuda_backend;

/* Fails if the program has replaced a function by which OpenMP's threads share out a loop. */
void kpar_check_openmp(void);

#endif
