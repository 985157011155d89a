/* The backend in use: its choice, and the calls that only ask it. */
#include "backend.h"

#include "error.h"
#include "life.h"
#include "memory/relocation.h"
#include "settings.h"
#include "tools/hooks.h"

#include <kpar.h>
#include <string.h>

const struct kpar_backend *kpar_backend = &kpar_serial_backend;

static const struct kpar_backend *const backends[] = {&kpar_serial_backend, &kpar_openmp_backend,
                                                      &kpar_cuda_backend};

/* Null if KPAR_BACKEND names none. */
static const struct kpar_backend *wanted_backend(const char *name) {
  if (!name) return kpar_has_device_code() ? &kpar_cuda_backend : &kpar_openmp_backend;
  for (size_t i = 0; i < sizeof backends / sizeof(const struct kpar_backend *); i++)
    if (!strcmp(name, backends[i]->name)) return backends[i];
  return NULL;
}

bool kpar_gpu_possible(void) {
  const struct kpar_backend *backend = wanted_backend(kpar_setting("KPAR_BACKEND"));
  return backend && backend->launch;
}

const struct kpar_backend *kpar_choose_backend(void) {
  const char *name = kpar_setting("KPAR_BACKEND");
  const struct kpar_backend *backend = wanted_backend(name);
  if (!backend) kpar_fail("KPAR_BACKEND is '%s'; it must be serial, openmp or cuda", name);
  char why[512];
  if (!backend->open || backend->open(kpar_relocation_after_reset, why, sizeof why)) return backend;
  if (name) kpar_fail("KPAR_BACKEND is %s, but %s", name, why);
  kpar_warn("running on the host with OpenMP: %s", why);
  return &kpar_openmp_backend;
}

const char *kpar_backend_name(void) {
  if (!kpar_finalized()) kpar_ensure_started("kpar_backend_name");
  return kpar_backend->name;
}

bool kpar_on_gpu(void) { return kpar_backend->launch != NULL; }

uint32_t kpar_device_id(bool on_host) {
  enum { KIND_SHIFT = 24, DEVICE_SHIFT = 17, INSTANCE = 1 };
  const struct kpar_backend *backend =
      on_host && kpar_on_gpu() ? &kpar_openmp_backend : kpar_backend;
  uint32_t device = backend->ordinal ? backend->ordinal() : 0;
  return (uint32_t)backend->kind << KIND_SHIFT | device << DEVICE_SHIFT | INSTANCE;
}

const char *kpar_hardware_name(void) { return kpar_backend->hardware(); }

const char *kpar_space_name(int space) {
  if (space == KPAR_HOST || !kpar_on_gpu()) return "Host";
  return space == KPAR_DEVICE ? kpar_backend->device_space : kpar_backend->pinned_space;
}

struct kpar_mark *kpar_mark_record(void) {
  return kpar_on_gpu() ? kpar_backend->record_mark() : NULL;
}

bool kpar_mark_reached(struct kpar_mark *mark) { return kpar_backend->mark_reached(mark); }

double kpar_mark_seconds(struct kpar_mark *from, struct kpar_mark *to) {
  return kpar_backend->mark_seconds(from, to);
}

void kpar_mark_recycle(struct kpar_mark *mark) {
  if (mark) kpar_backend->recycle_mark(mark);
}

void kpar_quiet_fence(void) { kpar_backend->fence(); }

static void fence(const char *name) {
  kpar_ensure_started(name);
  kpar_hook_begin_fence(name);
  kpar_backend->fence();
  kpar_hook_end_fence();
}

void kpar_fence(void) { fence("kpar_fence"); }

void kpar_data_fence(void) { fence("#pragma kpar fence"); }

void *kpar_cuda_stream(void) {
  kpar_ensure_started("kpar_cuda_stream");
  return kpar_backend->stream ? kpar_backend->stream() : NULL;
}
