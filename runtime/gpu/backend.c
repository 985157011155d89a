/* Fills the table of core/backend.h for any vendor's GPU. */
#include "gpu/backend.h"

#include "gpu/faults.h"
#include "gpu/pool.h"
#include "gpu/staging.h"
#include "gpu/timestamps.h"

static unsigned ordinal(void) { return kpar_gpu.ordinal; }
static const char *hardware(void) { return kpar_gpu.info.name; }

static void fill(void *device, int byte, size_t bytes) {
  KPAR_GPU_ENTER();
  kpar_gpu_check(kpar_gpu.driver->fill(device, byte, bytes), "filling device memory");
}

static void move(void *to, const void *from, size_t bytes) {
  KPAR_GPU_ENTER();
  kpar_gpu_check(kpar_gpu.driver->copy(to, from, bytes), "copying device memory");
}

static void copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                      size_t rows) {
  KPAR_GPU_ENTER();
  kpar_gpu_check(kpar_gpu.driver->copy_rows(to, to_pitch, from, from_pitch, bytes, rows),
                 "copying rows");
  kpar_gpu_wait();
}

static bool locate(uintptr_t address, struct kpar_object *object) {
  if (kpar_gpu_is_closed()) return false;
  KPAR_GPU_ENTER();
  struct kpar_object found = {0};
  kpar_gpu_check(kpar_gpu.driver->locate(address, &found), "looking up a pointer");
  if (!kpar_length(found.at)) return false;
  kpar_gpu.has_foreign_memory = true;
  *object = found;
  return true;
}

const struct kpar_backend *kpar_gpu_backend(const struct kpar_device *driver, char *why,
                                            size_t size) {
  static struct kpar_backend backend;
  if (!kpar_gpu_open(driver, why, size)) return NULL;
  backend = (struct kpar_backend){
      .name = driver->name,
      .kind = driver->kind,
      .hardware = hardware,
      .allocate = kpar_gpu_allocate,
      .release = kpar_gpu_release,
      .fill = fill,
      .move = move,
      .send = kpar_gpu_send,
      .fetch = kpar_gpu_fetch,
      .fence = kpar_gpu_wait,
      .device_space = driver->device_space,
      .pinned_space = driver->pinned_space,
      .ordinal = ordinal,
      .copy_rows = copy_rows,
      .locate = locate,
      .notice_reset = kpar_gpu_notice_reset,
      .record = kpar_gpu_timestamp_record,
      .reached = kpar_gpu_timestamp_reached,
      .seconds = kpar_gpu_timestamp_seconds,
      .recycle = kpar_gpu_timestamp_recycle,
  };
  return &backend;
}
