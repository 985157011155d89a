/* The choice of backend. */
#include "api/backends.h"

#include "core/settings.h"
#include "cuda/device.h"
#include "gpu/backend.h"
#include "objects/modules.h"
#include "openmp/backend.h"
#include "support/error.h"

#include <string.h>

bool kpar_gpu_possible(void) {
  const char *name = kpar_setting("KPAR_BACKEND");
  return name ? !strcmp(name, kpar_cuda_device.name) : kpar_has_device_code();
}

const struct kpar_backend *kpar_choose_backend(void) {
  const char *name = kpar_setting("KPAR_BACKEND");
  if (kpar_gpu_possible()) {
    char why[512];
    const struct kpar_backend *gpu = kpar_gpu_backend(&kpar_cuda_device, why, sizeof why);
    if (gpu) return gpu;
    if (name) kpar_fail("KPAR_BACKEND is %s, but %s", name, why);
    kpar_warn("running on the host with OpenMP: %s", why);
  }
  if (!name || !strcmp(name, kpar_openmp_backend.name)) return &kpar_openmp_backend;
  if (!strcmp(name, kpar_serial_backend.name)) return &kpar_serial_backend;
  kpar_fail("KPAR_BACKEND is '%s'; it must be serial, openmp or cuda", name);
}
