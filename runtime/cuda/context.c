/* Opens a device, and tells kpar's context from the program's.
 *
 * kpar uses the primary context, as CUDA's runtime and libraries do. After cudaDeviceReset its
 * handle is the same, but its id is not; so one call that asks for the current context's id notices
 * both a reset and a context of the program's. */
#include "cuda/parts.h"

#include <stdatomic.h>
#include <stdio.h>

struct kpar_cuda kpar_cuda;

static _Atomic unsigned long long context_id;

int kpar_cuda_start(char *why, size_t size) {
  int count = 0;
  if (!kpar_driver_load(why, size)) return 0;
  if (!kpar_cu.device_count(&count) && count > 0) return count;
  snprintf(why, size, "the CUDA driver finds no GPU");
  return 0;
}

/* cudaSetDevice makes the device's primary context current. A CUdevice is its ordinal. */
int kpar_cuda_chosen(void) {
  cu_context current = NULL;
  cu_device device;
  return kpar_cu.context_get(&current) || !current || kpar_cu.context_device(&device) ? -1 : device;
}

static cu_result describe(cu_device device, struct kpar_device_info *info) {
  enum { COUNT = 8 };
  static const int attributes[COUNT] = {CU_MAJOR,           CU_MINOR,           CU_MAX_PITCH,
                                        CU_MULTIPROCESSORS, CU_THREADS_PER_SM,  CU_REGISTERS_PER_SM,
                                        CU_SHARED_PER_SM,   CU_SHARED_PER_BLOCK};
  int values[COUNT] = {0};
  cu_result result = kpar_cu.device_name(info->name, sizeof info->name, device);
  for (int i = 0; i < COUNT && !result; i++)
    result = kpar_cu.device_attribute(&values[i], attributes[i], device);
  kpar_cuda.name = info->name;
  kpar_cuda.major = values[0];
  kpar_cuda.minor = values[1];
  kpar_cuda.max_pitch = values[2];
  info->limits = (struct kpar_limits){.multiprocessors = values[3],
                                      .threads_per_multiprocessor = values[4],
                                      .registers_per_multiprocessor = values[5],
                                      .shared_per_multiprocessor = values[6],
                                      .shared_per_block = values[7]};
  return result;
}

/* The stream is a blocking one, so that the program's own work on CUDA's default stream is ordered
 * with kpar's. */
kpar_status kpar_cuda_open(unsigned ordinal, struct kpar_device_info *info) {
  cu_device device;
  unsigned long long id = 0;
  cu_result result = kpar_cu.device_get(&device, (int)ordinal);
  if (!result) result = describe(device, info);
  if (!result) result = kpar_cu.context_retain(&kpar_cuda.context, device);
  if (!result) result = kpar_cu.context_set(kpar_cuda.context);
  if (!result) result = kpar_cu.stream_create(&kpar_cuda.stream, 0);
  if (!result) result = kpar_cu.context_id(NULL, &id);
  info->stream = kpar_cuda.stream;
  context_id = id;
  return result;
}

bool kpar_cuda_is_current(void) {
  unsigned long long id;
  return !kpar_cu.context_id(NULL, &id) && id == context_id;
}

bool kpar_cuda_was_reset(void) {
  unsigned long long id = 0;
  cu_result result = kpar_cu.context_id(kpar_cuda.context, &id);
  return result ? result == CU_CONTEXT_DESTROYED || result == CU_INVALID_CONTEXT : id != context_id;
}

void *kpar_cuda_foreign_context(void) {
  cu_context current = NULL;
  return kpar_cu.context_get(&current) || current == kpar_cuda.context ? NULL : current;
}

kpar_status kpar_cuda_select(void *context) {
  return kpar_cu.context_set(context ? context : kpar_cuda.context);
}
