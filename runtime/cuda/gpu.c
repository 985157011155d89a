/* Gathers the CUDA backend's functions. */
#include "cuda/gpu.h"

#include "cuda/programs.h"

atomic_ulong kpar_gpu_launches;
_Thread_local unsigned long kpar_gpu_finished;
static atomic_bool stream_is_known; /* to the program, which may queue work of its own */

static unsigned ordinal(void) { return kpar_gpu.ordinal; }
static const char *hardware(void) { return kpar_gpu.name; }

void kpar_gpu_wait(void) {
  /* The driver learns of a kernel's end some microseconds after its result has arrived. */
  kpar_gpu_yield_to_fault();
  if (kpar_gpu_finished && kpar_gpu_finished == kpar_gpu_launches && !stream_is_known) return;
  kpar_gpu_notice_reset();
  if (!kpar_gpu_is_open()) return;
  KPAR_GPU_ENTER();
  unsigned long suspects = kpar_suspects_now();
  kpar_gpu_check(kpar_cu.stream_wait(kpar_gpu.stream), "waiting for the GPU");
  kpar_suspects_clear(suspects);
}

static void fill(void *device, int byte, size_t bytes) {
  KPAR_GPU_ENTER();
  kpar_gpu_check(kpar_cu.fill(device, (unsigned char)byte, bytes, kpar_gpu.stream),
                 "filling device memory");
}

static void move(void *to, const void *from, size_t bytes) {
  KPAR_GPU_ENTER();
  kpar_gpu_check(kpar_cu.copy(to, from, bytes, kpar_gpu.stream), "copying device memory");
}

/* The driver has a largest pitch, and within the device may refuse any that it did not choose. */
static void copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                      size_t rows) {
  KPAR_GPU_ENTER();
  struct cu_rows copy = {{.type = CU_UNIFIED_MEMORY, .device = from, .pitch = from_pitch},
                         {.type = CU_UNIFIED_MEMORY, .device = to, .pitch = to_pitch},
                         bytes,
                         rows};
  cu_result result = kpar_max(to_pitch, from_pitch) > kpar_gpu.max_pitch
                         ? CU_INVALID_VALUE
                         : kpar_cu.copy_rows(&copy, kpar_gpu.stream);
  if (result != CU_INVALID_VALUE) kpar_gpu_check(result, "copying rows");
  for (size_t row = 0; result && row < rows; row++)
    move((char *)to + row * to_pitch, (const char *)from + row * from_pitch, bytes);
  kpar_gpu_wait();
}

/* For an address that it does not know, the driver succeeds and answers with zeros. */
static bool locate(uintptr_t address, struct kpar_object *object) {
  if (kpar_gpu_is_closed()) return false;
  KPAR_GPU_ENTER();
  unsigned type = 0, managed = 0;
  uintptr_t start = 0;
  size_t bytes = 0;
  int attributes[] = {CU_POINTER_TYPE, CU_POINTER_MANAGED, CU_POINTER_START, CU_POINTER_SIZE};
  void *answers[] = {&type, &managed, &start, &bytes};
  kpar_gpu_check(kpar_cu.pointer_attributes(4, attributes, answers, kpar_pointer(address)),
                 "looking up a pointer");
  if (!type) return false;
  object->kind = type == CU_DEVICE_MEMORY && !managed ? KPAR_OBJECT_DEVICE : KPAR_OBJECT_SHARED;
  object->at = (struct kpar_extent){start, start + bytes};
  if (!kpar_holds(object->at, address)) object->at = (struct kpar_extent){1, UINTPTR_MAX};
  return true;
}

static void *stream(void) {
  KPAR_GPU_ENTER();
  stream_is_known = kpar_gpu.in_use = true;
  return kpar_gpu.stream;
}

const struct kpar_backend kpar_cuda_backend = {
    .name = "cuda",
    .kind = KPAR_BACKEND_CUDA,
    .hardware = hardware,
    .allocate = kpar_gpu_allocate,
    .release = kpar_gpu_release,
    .fill = fill,
    .move = move,
    .send = kpar_gpu_send,
    .fetch = kpar_gpu_fetch,
    .fence = kpar_gpu_wait,
    .device_space = "Cuda",
    .pinned_space = "CudaHostPinned",
    .open = kpar_gpu_open,
    .notice_reset = kpar_gpu_notice_reset,
    .ordinal = ordinal,
    .copy_rows = copy_rows,
    .locate = locate,
    .launch = kpar_gpu_launch,
    .unload = kpar_programs_unload,
    .stream = stream,
    .record_mark = kpar_gpu_record_mark,
    .mark_reached = kpar_gpu_mark_reached,
    .mark_seconds = kpar_gpu_mark_seconds,
    .recycle_mark = kpar_gpu_recycle_mark,
    .close = kpar_gpu_close,
};
