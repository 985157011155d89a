/* The backend in use: its choice, and the calls that only ask it. */
#include "backend.h"

#include "error.h"
#include "life.h"
#include "settings.h"
#include "tools/hooks.h"

#include <kpar.h>
#include <string.h>

const struct kpar_backend *kpar_backend = &kpar_serial_backend;

const struct kpar_backend *kpar_choose_backend(void) {
  const char *name = kpar_setting("KPAR_BACKEND");
  char why[512];
  if (!name) {
    if (!kpar_has_device_code()) return &kpar_openmp_backend;
    if (kpar_cuda_open(why, sizeof why)) return &kpar_cuda_backend;
    kpar_warn("running on the host with OpenMP: %s", why);
    return &kpar_openmp_backend;
  }
  if (!strcmp(name, "serial")) return &kpar_serial_backend;
  if (!strcmp(name, "openmp")) return &kpar_openmp_backend;
  if (strcmp(name, "cuda") != 0)
    kpar_fail("KPAR_BACKEND is '%s'; it must be serial, openmp or cuda", name);
  if (!kpar_cuda_open(why, sizeof why)) kpar_fail("KPAR_BACKEND is cuda, but %s", why);
  return &kpar_cuda_backend;
}

const char *kpar_backend_name(void) {
  if (!kpar_finalized()) kpar_ensure_started("kpar_backend_name");
  return kpar_backend->name;
}

enum kpar_backend_kind kpar_backend_kind(void) { return kpar_backend->kind; }

uint32_t kpar_device_id(bool on_host) {
  enum { KIND_SHIFT = 24, DEVICE_SHIFT = 17, INSTANCE = 1 };
  uint32_t kind = kpar_backend->kind, device = 0;
  if (kind == KPAR_BACKEND_CUDA) {
    if (on_host)
      kind = KPAR_BACKEND_OPENMP;
    else
      device = kpar_cuda_ordinal();
  }
  return kind << KIND_SHIFT | device << DEVICE_SHIFT | INSTANCE;
}

const char *kpar_hardware_name(void) {
  return kpar_backend->kind == KPAR_BACKEND_CUDA ? kpar_cuda_name() : kpar_cpu_name();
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
