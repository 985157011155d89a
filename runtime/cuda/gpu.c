/* Chooses and opens the GPU, and gathers the CUDA backend's functions. */
#include "cuda/gpu.h"

#include "cuda/programs.h"
#include "error.h"
#include "memory/lock.h"
#include "settings.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct kpar_gpu kpar_gpu;

static const char *_Atomic closed;
static atomic_bool lost;
static _Thread_local bool lost_here;

atomic_ulong kpar_gpu_launches;
/* A launch that this thread saw finish, if it has queued nothing since. */
static _Thread_local unsigned long finished;
static atomic_bool stream_is_known; /* to the program, which may queue work of its own */

void kpar_gpu_saw_finish(unsigned long launch) { finished = launch; }

static unsigned ordinal(void) { return kpar_gpu.ordinal; }
static const char *hardware(void) { return kpar_gpu.name; }

bool kpar_gpu_is_open(void) { return !closed; }

static void close_gpu(const char *why) { closed = why; }

void kpar_gpu_lose(void) {
  lost = lost_here = true;
  close_gpu("after a kernel has stopped the program");
}

/* Another thread must not go on as if its kernels had run, nor hide the fault with an error. */
static void yield_to_fault(void) {
  while (lost && !lost_here) pause();
}

/* Every time, since the program may have made another context current. */
void kpar_gpu_enter(void) {
  const char *why = closed;
  finished = 0;
  yield_to_fault();
  if (why) kpar_task_fail("the GPU cannot be used %s", why);
  kpar_gpu_check(kpar_cu.context_set(kpar_gpu.context), "selecting the GPU");
}

static cu_result describe(cu_device device) {
  enum { COUNT = 7 };
  static const int attributes[COUNT] = {CU_MAJOR,
                                        CU_MINOR,
                                        CU_MULTIPROCESSORS,
                                        CU_THREADS_PER_SM,
                                        CU_REGISTERS_PER_SM,
                                        CU_SHARED_PER_SM,
                                        CU_SHARED_PER_BLOCK};
  int values[COUNT] = {0};
  cu_result result = kpar_cu.device_name(kpar_gpu.name, sizeof kpar_gpu.name, device);
  for (int i = 0; i < COUNT && !result; i++)
    result = kpar_cu.device_attribute(&values[i], attributes[i], device);
  kpar_gpu.major = values[0];
  kpar_gpu.minor = values[1];
  kpar_gpu.limits = (struct kpar_limits){.multiprocessors = values[2],
                                         .threads_per_multiprocessor = values[3],
                                         .registers_per_multiprocessor = values[4],
                                         .shared_per_multiprocessor = values[5],
                                         .shared_per_block = values[6]};
  return result;
}

static unsigned choose_ordinal(int count) {
  int rank = kpar_mpi_local_rank();
  long chosen = kpar_setting_number("KPAR_DEVICE", rank < 0 ? 0 : rank % count);
  if (chosen >= count)
    kpar_fail("KPAR_DEVICE is %ld, but the GPUs are numbered from 0 to %d", chosen, count - 1);
  return (unsigned)chosen;
}

/* The stream is a blocking one, so that the program's own work on CUDA's default stream is ordered
 * with kpar's. */
static cu_result open_device(void) {
  cu_device device;
  cu_result result = kpar_cu.device_get(&device, (int)kpar_gpu.ordinal);
  if (!result) result = describe(device);
  if (!result) result = kpar_cu.context_retain(&kpar_gpu.context, device);
  if (!result) result = kpar_cu.context_set(kpar_gpu.context);
  if (!result) result = kpar_cu.stream_create(&kpar_gpu.stream, 0);
  return result;
}

static bool open_gpu(char *why, size_t size) {
  if (!kpar_driver_load(why, size)) return false;
  int count = 0;
  if (kpar_cu.device_count(&count) || count < 1) {
    snprintf(why, size, "the CUDA driver finds no GPU");
    return false;
  }
  kpar_gpu.ordinal = choose_ordinal(count);
  char text[256];
  cu_result result = open_device();
  if (result)
    snprintf(why, size, "GPU %u cannot be opened: %s", kpar_gpu.ordinal,
             kpar_driver_explain(result, text, sizeof text));
  return !result;
}

void kpar_gpu_wait(void) {
  if (closed) {
    yield_to_fault();
    return;
  }
  /* The driver learns of a kernel's end some microseconds after its result has arrived. */
  if (finished && finished == kpar_gpu_launches && !stream_is_known) return;
  kpar_gpu_enter();
  unsigned long suspects = kpar_suspects_now();
  kpar_gpu_check(kpar_cu.stream_wait(kpar_gpu.stream), "waiting for the GPU");
  kpar_suspects_clear(suspects);
}

static void fill(void *device, int byte, size_t bytes) {
  kpar_gpu_enter();
  kpar_gpu_check(kpar_cu.fill(device, (unsigned char)byte, bytes, kpar_gpu.stream),
                 "filling device memory");
}

static void move(void *to, const void *from, size_t bytes) {
  kpar_gpu_enter();
  kpar_gpu_check(kpar_cu.copy(to, from, bytes, kpar_gpu.stream), "copying device memory");
}

static void copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                      size_t rows) {
  if (kpar_max(to_pitch, from_pitch) > INT_MAX) { /* the driver's limit */
    for (size_t row = 0; row < rows; row++)
      move((char *)to + row * to_pitch, (const char *)from + row * from_pitch, bytes);
  } else {
    struct cu_rows copy = {{.type = CU_UNIFIED_MEMORY, .device = from, .pitch = from_pitch},
                           {.type = CU_UNIFIED_MEMORY, .device = to, .pitch = to_pitch},
                           bytes,
                           rows};
    kpar_gpu_enter();
    kpar_gpu_check(kpar_cu.copy_rows(&copy, kpar_gpu.stream), "copying rows");
  }
  kpar_gpu_wait();
}

/* For an address that it does not know, the driver succeeds and answers with zeros. */
static bool locate(uintptr_t address, struct kpar_object *object) {
  if (closed) return false;
  kpar_gpu_enter();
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
  kpar_gpu_enter();
  stream_is_known = true;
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
    .open = open_gpu,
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
    .close = close_gpu,
};
