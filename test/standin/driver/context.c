/* Initialisation, the device's description, its contexts, and the names of errors. */
#include "standin.h"

#include <stdio.h>

enum { PRINTF_LIMIT = 1, MAX_DEVICES = 16 };

/* Each device has a primary context, but all of them share one memory and one queue. */
struct cu_context {
  unsigned long long id; /* 0 until it is retained, and after a reset */
  size_t stack_limit;
  bool has_modules;
};

static bool initialised;
static struct cu_context primaries[MAX_DEVICES];
static _Thread_local cu_context current;

unsigned long long context_id(void) { return current ? current->id : 0; }

void context_note_module(void) { current->has_modules = true; }

static int device_count(void) { return (int)setting("KPAR_STANDIN_DEVICES", 1); }

static cu_result check_device(cu_device device) {
  return device >= 0 && device < device_count() && device < MAX_DEVICES ? CU_OK
                                                                        : ERROR_INVALID_DEVICE;
}

cu_result context_check(enum need need) {
  if (need >= NEEDS_INIT && !initialised) return ERROR_NOT_INITIALIZED;
  if (need < NEEDS_CONTEXT) return CU_OK;
  if (!current) return call_misused(ERROR_INVALID_CONTEXT, "this thread has no current context");
  return current->id ? channel_fault() : ERROR_CONTEXT_IS_DESTROYED;
}

cu_result cuInit(unsigned flags) {
  ENTER(NEEDS_NOTHING);
  if (flags) return ERROR_INVALID_VALUE;
  initialised = device_count() > 0;
  return initialised ? CU_OK : ERROR_NO_DEVICE;
}

cu_result cuDriverGetVersion(int *version) {
  ENTER(NEEDS_NOTHING);
  *version = (int)setting("KPAR_STANDIN_VERSION", 13000);
  return CU_OK;
}

static cu_result describe_error(cu_result error, bool by_name, const char **text) {
#define DESCRIBE(name, value, description)                                                         \
  case value: *text = by_name ? "CUDA_ERROR_" #name : (description); return CU_OK;
  switch (error) {
    STANDIN_ERRORS(DESCRIBE)
  case CU_OK: *text = by_name ? "CUDA_SUCCESS" : "no error"; return CU_OK;
  default: *text = NULL; return ERROR_INVALID_VALUE;
  }
}

cu_result cuGetErrorName(cu_result error, const char **name) {
  return describe_error(error, true, name);
}

cu_result cuGetErrorString(cu_result error, const char **text) {
  return describe_error(error, false, text);
}

cu_result cuDeviceGetCount(int *count) {
  ENTER(NEEDS_INIT);
  *count = device_count();
  return CU_OK;
}

cu_result cuDeviceGet(cu_device *device, int ordinal) {
  ENTER(NEEDS_INIT);
  call_note(" %d", ordinal);
  *device = ordinal;
  return check_device(ordinal);
}

cu_result cuDeviceGetName(char *name, int size, cu_device device) {
  ENTER(NEEDS_INIT);
  snprintf(name, (size_t)size, "Stand-in GPU");
  return check_device(device);
}

cu_result cuDeviceGetAttribute(int *value, int attribute, cu_device device) {
  ENTER(NEEDS_INIT);
  switch (attribute) {
  case CU_MAX_PITCH: *value = (int)setting("KPAR_STANDIN_PITCH", INT32_MAX); break;
  case CU_MULTIPROCESSORS: *value = 2; break;
  case CU_THREADS_PER_SM: *value = 2048; break;
  case CU_MAJOR: *value = 9; break;
  case CU_MINOR: *value = 0; break;
  case CU_SHARED_PER_SM: *value = MAX_SHARED_BYTES + 1024; break;
  case CU_REGISTERS_PER_SM: *value = 65536; break;
  case CU_SHARED_PER_BLOCK: *value = MAX_SHARED_BYTES; break;
  default: return call_misused(ERROR_INVALID_VALUE, "unknown attribute %d", attribute);
  }
  return check_device(device);
}

cu_result cuDevicePrimaryCtxRetain(cu_context *context, cu_device device) {
  ENTER(NEEDS_INIT);
  TRY(check_device(device));
  static unsigned long long ids;
  *context = &primaries[device];
  if (!(*context)->id) **context = (struct cu_context){++ids, 1024, false};
  return channel_open();
}

/* As cudaDeviceReset. The context stays current wherever it is, but useless until it is retained.
 */
cu_result cuDevicePrimaryCtxReset_v2(cu_device device) {
  ENTER(NEEDS_INIT);
  TRY(check_device(device));
  if (!primaries[device].id) return CU_OK;
  memory_release_all(primaries[device].id);
  primaries[device].id = 0;
  control->heap_limit = DEFAULT_HEAP_BYTES;
  return CU_OK;
}

cu_result cuCtxSetCurrent(cu_context context) {
  ENTER(NEEDS_INIT);
  if (context && (uintptr_t)context - (uintptr_t)primaries >= sizeof primaries)
    return ERROR_INVALID_CONTEXT;
  current = context;
  return CU_OK;
}

cu_result cuCtxGetCurrent(cu_context *context) {
  ENTER(NEEDS_INIT);
  *context = current;
  return CU_OK;
}

cu_result cuCtxGetId(cu_context context, unsigned long long *id) {
  ENTER(NEEDS_INIT);
  if (!context) context = current;
  if (!context) return ERROR_INVALID_CONTEXT;
  *id = context->id;
  return *id ? CU_OK : ERROR_CONTEXT_IS_DESTROYED;
}

cu_result cuCtxGetDevice(cu_device *device) {
  ENTER(NEEDS_INIT);
  if (!current) return ERROR_INVALID_CONTEXT;
  *device = (cu_device)(current - primaries);
  return CU_OK;
}

cu_result cuCtxGetLimit(size_t *value, int limit) {
  ENTER(NEEDS_CONTEXT);
  switch (limit) {
  case CU_STACK_LIMIT: *value = current->stack_limit; return CU_OK;
  case PRINTF_LIMIT: *value = sizeof control->text; return CU_OK;
  case CU_HEAP_LIMIT: *value = control->heap_limit; return CU_OK;
  default: return ERROR_INVALID_VALUE;
  }
}

cu_result cuCtxSetLimit(int limit, size_t value) {
  ENTER(NEEDS_CONTEXT);
  call_note(" %d %zu", limit, value);
  TRY(channel_wait());
  if (limit == CU_STACK_LIMIT && value <= (size_t)512 << 10)
    current->stack_limit = value;
  else if (limit == CU_HEAP_LIMIT && !current->has_modules)
    control->heap_limit = value;
  else
    return ERROR_INVALID_VALUE;
  return CU_OK;
}
