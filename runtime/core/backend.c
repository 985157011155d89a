/* The backend in use. */
#include "core/backend.h"

#include <kpar.h>

static const struct kpar_backend unstarted = {.name = "serial"};
const struct kpar_backend *kpar_backend = &unstarted;

uint32_t kpar_device_id(bool on_host) {
  enum { KIND_SHIFT = 24, DEVICE_SHIFT = 17, INSTANCE = 1 };
  bool gpu = kpar_on_gpu();
  uint32_t kind = gpu && on_host ? KPAR_BACKEND_OPENMP : kpar_backend->kind;
  uint32_t device = gpu && !on_host ? kpar_backend->ordinal() : 0;
  return kind << KIND_SHIFT | device << DEVICE_SHIFT | INSTANCE;
}

const char *kpar_space_name(int space) {
  if (space == KPAR_HOST || !kpar_on_gpu()) return "Host";
  return space == KPAR_DEVICE ? kpar_backend->device_space : kpar_backend->pinned_space;
}

struct kpar_timestamp *kpar_timestamp_record(void) {
  return kpar_on_gpu() ? kpar_backend->record() : NULL;
}

bool kpar_timestamp_reached(struct kpar_timestamp *stamp) { return kpar_backend->reached(stamp); }

double kpar_timestamp_seconds(struct kpar_timestamp *from, struct kpar_timestamp *to) {
  return kpar_backend->seconds(from, to);
}

void kpar_timestamp_recycle(struct kpar_timestamp *stamp) {
  if (stamp && kpar_on_gpu()) kpar_backend->recycle(stamp);
}
