/* Fills the table of core/device.h. Most of its functions are one call of the driver. */
#include "cuda/device.h"

#include "cuda/parts.h"

#include <kpar.h>

static int limit_of(enum kpar_device_reserve reserve) {
  return reserve == KPAR_THREAD_STACK ? CU_STACK_LIMIT : CU_HEAP_LIMIT;
}

static kpar_status limit(enum kpar_device_reserve reserve, size_t *bytes) {
  return kpar_cu.limit_get(bytes, limit_of(reserve));
}

static kpar_status set_limit(enum kpar_device_reserve reserve, size_t bytes) {
  return kpar_cu.limit_set(limit_of(reserve), bytes);
}

static kpar_status allocate(int space, size_t bytes, void **memory) {
  return space == KPAR_PINNED ? kpar_cu.allocate_pinned(memory, bytes, CU_PORTABLE | CU_MAPPED)
                              : kpar_cu.allocate(memory, bytes);
}

static kpar_status release(int space, void *memory) {
  return space == KPAR_PINNED ? kpar_cu.release_pinned(memory) : kpar_cu.release(memory);
}

static kpar_status fill(void *memory, int byte, size_t bytes) {
  return kpar_cu.fill(memory, (unsigned char)byte, bytes, kpar_cuda.stream);
}

static kpar_status copy(void *to, const void *from, size_t bytes) {
  return kpar_cu.copy(to, from, bytes, kpar_cuda.stream);
}

/* The driver has a largest pitch, and within the device may refuse any that it did not choose. */
static kpar_status copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                             size_t bytes, size_t rows) {
  struct cu_rows all = {{.type = CU_UNIFIED_MEMORY, .device = from, .pitch = from_pitch},
                        {.type = CU_UNIFIED_MEMORY, .device = to, .pitch = to_pitch},
                        bytes,
                        rows};
  if (kpar_max(to_pitch, from_pitch) <= kpar_cuda.max_pitch) {
    cu_result result = kpar_cu.copy_rows(&all, kpar_cuda.stream);
    if (result != CU_INVALID_VALUE) return result;
  }
  cu_result result = CU_OK;
  for (size_t row = 0; row < rows && !result; row++)
    result = copy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, bytes);
  return result;
}

/* For an address that it does not know, the driver succeeds and answers with zeros. */
static kpar_status locate(uintptr_t address, struct kpar_object *object) {
  unsigned type = 0, managed = 0;
  uintptr_t start = 0;
  size_t bytes = 0;
  int attributes[] = {CU_POINTER_TYPE, CU_POINTER_MANAGED, CU_POINTER_START, CU_POINTER_SIZE};
  void *answers[] = {&type, &managed, &start, &bytes};
  cu_result result = kpar_cu.pointer_attributes(4, attributes, answers, kpar_pointer(address));
  object->kind = type == CU_DEVICE_MEMORY && !managed ? KPAR_OBJECT_DEVICE : KPAR_OBJECT_SHARED;
  object->at = (struct kpar_extent){start, start + bytes};
  if (!kpar_holds(object->at, address))
    object->at = (struct kpar_extent){1, type ? UINTPTR_MAX : 1};
  return result;
}

static kpar_status wait(void) { return kpar_cu.stream_wait(kpar_cuda.stream); }
static kpar_status query(void) { return kpar_cu.stream_query(kpar_cuda.stream); }

static kpar_status event_create(bool timed, void **event) {
  return kpar_cu.event_create((cu_event *)event, timed ? 0 : CU_UNTIMED);
}

static kpar_status event_record(void *event) {
  return kpar_cu.event_record(event, kpar_cuda.stream);
}
static kpar_status event_query(void *event) { return kpar_cu.event_query(event); }
static kpar_status event_wait(void *event) { return kpar_cu.event_wait(event); }

static kpar_status event_seconds(void *from, void *to, double *seconds) {
  float milliseconds = 0;
  cu_result result = kpar_cu.event_elapsed(&milliseconds, from, to);
  *seconds = milliseconds / 1e3;
  return result;
}

static kpar_status unload(void *code) { return kpar_cu.module_unload(code); }

static kpar_status allow_shared(void *function, size_t bytes) {
  return kpar_cu.function_set(function, CU_KERNEL_DYNAMIC_SHARED, (int)bytes);
}

static kpar_status launch(const struct kpar_device_call *call) {
  return kpar_cu.launch(call->function, call->blocks, 1, 1, call->threads, 1, 1,
                        (unsigned)call->shared_bytes, kpar_cuda.stream, call->parameters, NULL);
}

const struct kpar_device kpar_cuda_device = {
    .name = "cuda",
    .kind = KPAR_BACKEND_CUDA,
    .device_space = "Cuda",
    .pinned_space = "CudaHostPinned",
    .out_of_memory = CU_OUT_OF_MEMORY,
    .not_ready = CU_NOT_READY,
    .illegal_address = CU_ILLEGAL_ADDRESS,
    .explain = kpar_driver_explain,
    .start = kpar_cuda_start,
    .chosen = kpar_cuda_chosen,
    .open = kpar_cuda_open,
    .is_current = kpar_cuda_is_current,
    .was_reset = kpar_cuda_was_reset,
    .foreign_context = kpar_cuda_foreign_context,
    .select = kpar_cuda_select,
    .limit = limit,
    .set_limit = set_limit,
    .allocate = allocate,
    .release = release,
    .fill = fill,
    .copy = copy,
    .copy_rows = copy_rows,
    .locate = locate,
    .wait = wait,
    .query = query,
    .event_create = event_create,
    .event_record = event_record,
    .event_query = event_query,
    .event_wait = event_wait,
    .event_seconds = event_seconds,
    .load = kpar_cuda_load,
    .unload = unload,
    .variable = kpar_cuda_variable,
    .function = kpar_cuda_function,
    .allow_shared = allow_shared,
    .launch = launch,
    .graph_create = kpar_cuda_graph_create,
    .graph_set = kpar_cuda_graph_set,
    .graph_launch = kpar_cuda_graph_launch,
    .graph_destroy = kpar_cuda_graph_destroy,
};
