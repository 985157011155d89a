/* The backend in use: memory and waiting, as the layers below the backends need them. openmp/ and
 * gpu/ each fill the table. No tool hears of these calls. */
#ifndef KPAR_CORE_BACKEND_H
#define KPAR_CORE_BACKEND_H

#include "core/object.h"

/* Produces or consumes the `bytes` at `offset` in a transfer. Several threads may call it at once,
 * for different parts. */
typedef void kpar_chunk_handler(void *context, size_t offset, char *buffer, size_t bytes);

/* The values are those of the Kokkos Tools interface. */
enum kpar_backend_kind { KPAR_BACKEND_SERIAL, KPAR_BACKEND_OPENMP, KPAR_BACKEND_CUDA };

/* A moment in the GPU's queue of work. */
struct kpar_timestamp;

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
  unsigned (*ordinal)(void);
  void (*copy_rows)(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                    size_t rows);
  /* Finds memory that the program got from the device's own interface. */
  bool (*locate)(uintptr_t address, struct kpar_object *object);
  /* If the program has reset the device, makes the runtime forget what it had there. Every function
   * that asks the device for something does this first. It takes the memory lock. */
  void (*notice_reset)(void);
  struct kpar_timestamp *(*record)(void);
  bool (*reached)(struct kpar_timestamp *stamp);
  double (*seconds)(struct kpar_timestamp *from, struct kpar_timestamp *to);
  void (*recycle)(struct kpar_timestamp *stamp);
};

/* Set before the tools start. After that it changes only in the child of a fork. */
extern const struct kpar_backend *kpar_backend __attribute__((visibility("hidden")));

static inline bool kpar_on_gpu(void) { return kpar_backend->device_space != NULL; }

static inline void kpar_device_notice_reset(void) {
  if (kpar_backend->notice_reset) kpar_backend->notice_reset();
}

/* The Kokkos device id of the backend; with `on_host`, of the one that runs host kernels. */
uint32_t kpar_device_id(bool on_host);

/* "Host", or the backend's own, such as "Cuda". */
const char *kpar_space_name(int space);

/* Recording gives null on the host backends. */
struct kpar_timestamp *kpar_timestamp_record(void);
bool kpar_timestamp_reached(struct kpar_timestamp *stamp);
double kpar_timestamp_seconds(struct kpar_timestamp *from, struct kpar_timestamp *to); /* waits */
void kpar_timestamp_recycle(struct kpar_timestamp *stamp);

#endif
