/* Modules, their variables and functions, and launches. */
#include "standin.h"

#include <stdlib.h>
#include <string.h>

/* The device knows only the shared variables of a whole module, which overstates a kernel's. */
enum { MAX_STATIC_SHARED = 1024, REGISTERS = 32 };

/* A kernel or a variable. */
struct cu_function {
  struct cu_function *next;
  void *handle; /* a kernel's, in the device's process */
  void *mirror; /* a variable's address */
  size_t bytes; /* of the variable, or of the kernel's static shared memory */
  size_t dynamic_limit;
  unsigned long long context;
  struct standin_signature signature;
  char name[];
};

struct cu_module {
  unsigned long long context;
  void *handle;
  struct cu_function *symbols;
};

static cu_result ask(struct command command, const char *name) {
  size_t bytes = strlen(name) + 1;
  if (bytes > STANDIN_PARAMETER_BYTES) return ERROR_INVALID_VALUE;
  channel_send(command, name, bytes);
  TRY(channel_wait());
  return control->result;
}

cu_result image_header(const void *bytes, struct image *header) {
  if (!bytes) return ERROR_INVALID_VALUE;
  if (strncmp(bytes, IMAGE_MAGIC, sizeof header->magic) != 0) return CU_NO_BINARY;
  memcpy(header, bytes, sizeof *header);
  return CU_OK;
}

static cu_result load(const char *elf, size_t bytes) {
  void *copy;
  TRY(memory_allocate(&copy, bytes, MEMORY_INTERNAL));
  cu_result result = memory_copy(copy, elf, bytes);
  if (!result) result = ask((struct command){DO_LOAD, .from = copy, .bytes = bytes}, "");
  memory_release(copy, MEMORY_INTERNAL);
  return result;
}

cu_result cuModuleLoadData(cu_module *module, const void *image) {
  ENTER(NEEDS_CONTEXT);
  struct image header;
  TRY(image_header(image, &header));
  if (header.relocatable) return call_misused(ERROR_INVALID_IMAGE, "the image must be linked");
  TRY(load((const char *)image + sizeof header, header.size));
  *module = calloc(1, sizeof **module);
  if (!*module) return CU_OUT_OF_MEMORY;
  (*module)->handle = control->handle;
  (*module)->context = context_id();
  context_note_module();
  return CU_OK;
}

cu_result cuModuleUnload(cu_module module) {
  ENTER(NEEDS_CONTEXT);
  if (!module || module->context != context_id()) return ERROR_INVALID_HANDLE;
  channel_send((struct command){DO_UNLOAD, .handle = module->handle}, NULL, 0);
  for (cu_function next; module->symbols; module->symbols = next) {
    next = module->symbols->next;
    memory_release(module->symbols->mirror, MEMORY_INTERNAL);
    free(module->symbols);
  }
  free(module);
  return channel_wait();
}

/* Sets *symbol to the module's record of that name, which is blank if it is new. */
static cu_result find_symbol(cu_module module, const char *name, cu_function *symbol) {
  call_note(" %s", name);
  if (!module || module->context != context_id()) return ERROR_INVALID_HANDLE;
  for (*symbol = module->symbols; *symbol; *symbol = (*symbol)->next)
    if (strcmp((*symbol)->name, name) == 0) return CU_OK;
  *symbol = calloc(1, sizeof **symbol + strlen(name) + 1);
  if (!*symbol) return CU_OUT_OF_MEMORY;
  memcpy((*symbol)->name, name, strlen(name) + 1);
  (*symbol)->context = module->context;
  (*symbol)->next = module->symbols;
  module->symbols = *symbol;
  return CU_OK;
}

cu_result cuModuleGetFunction(cu_function *function, cu_module module, const char *name) {
  ENTER(NEEDS_CONTEXT);
  cu_function kernel;
  TRY(find_symbol(module, name, &kernel));
  if (!kernel->handle) {
    TRY(ask((struct command){DO_FUNCTION, .handle = module->handle}, name));
    kernel->handle = control->handle;
    kernel->signature = control->signature;
    kernel->bytes = control->bytes < MAX_STATIC_SHARED ? control->bytes : MAX_STATIC_SHARED;
    kernel->bytes = kernel->bytes / 16 * 16; /* the prelude's own byte does not count */
    kernel->dynamic_limit = DEFAULT_SHARED_BYTES - kernel->bytes;
  }
  *function = kernel;
  return CU_OK;
}

cu_result cuModuleGetGlobal_v2(cu_pointer *address, size_t *bytes, cu_module module,
                               const char *name) {
  ENTER(NEEDS_CONTEXT);
  cu_function variable;
  TRY(find_symbol(module, name, &variable));
  if (!variable->mirror) {
    TRY(ask((struct command){DO_MEASURE, .handle = module->handle}, name));
    variable->bytes = control->bytes;
    TRY(memory_allocate(&variable->mirror, variable->bytes, MEMORY_INTERNAL));
    TRY(ask((struct command){DO_MIRROR, .handle = module->handle, .to = variable->mirror}, name));
  }
  if (address) *address = variable->mirror;
  if (bytes) *bytes = variable->bytes;
  return CU_OK;
}

cu_result cuFuncGetAttribute(int *value, int attribute, cu_function function) {
  ENTER(NEEDS_CONTEXT);
  if (!function || function->context != context_id()) return ERROR_INVALID_HANDLE;
  switch (attribute) {
  case CU_KERNEL_THREADS: *value = (int)function->signature.max_threads; return CU_OK;
  case CU_KERNEL_SHARED: *value = (int)function->bytes; return CU_OK;
  case CU_KERNEL_REGISTERS: *value = REGISTERS; return CU_OK;
  case CU_KERNEL_DYNAMIC_SHARED: *value = (int)function->dynamic_limit; return CU_OK;
  default: return call_misused(ERROR_INVALID_VALUE, "unknown attribute %d", attribute);
  }
}

cu_result cuFuncSetAttribute(cu_function function, int attribute, int value) {
  ENTER(NEEDS_CONTEXT);
  call_note(" %d %d", attribute, value);
  if (!function || function->context != context_id()) return ERROR_INVALID_HANDLE;
  if (attribute != CU_KERNEL_DYNAMIC_SHARED || value < 0 ||
      (size_t)value + function->bytes > MAX_SHARED_BYTES)
    return call_misused(ERROR_INVALID_VALUE, "no such attribute, or too much shared memory");
  function->dynamic_limit = (size_t)value;
  return CU_OK;
}

const struct standin_signature *signature_of(cu_function function) { return &function->signature; }

static bool within(struct uint3 shape, struct uint3 limit) {
  return shape.x - 1 < limit.x && shape.y - 1 < limit.y && shape.z - 1 < limit.z;
}

static cu_result check_shape(const struct command *launch, cu_function function) {
  struct uint3 block = launch->block;
  if (!within(launch->grid, (struct uint3){INT32_MAX, UINT16_MAX, UINT16_MAX}))
    return call_misused(ERROR_INVALID_VALUE, "illegal grid");
  if (!within(block, (struct uint3){STANDIN_MAX_THREADS, STANDIN_MAX_THREADS, 64}) ||
      block.x * block.y * block.z > function->signature.max_threads)
    return call_misused(ERROR_INVALID_VALUE, "illegal block; the kernel allows %u threads",
                        function->signature.max_threads);
  if (launch->bytes > function->dynamic_limit)
    return call_misused(ERROR_INVALID_VALUE, "the kernel allows %zu bytes of shared memory",
                        function->dynamic_limit);
  return CU_OK;
}

cu_result cuLaunchKernel(cu_function function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                         unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                         cu_stream stream, void **parameters, void **extra) {
  ENTER(NEEDS_CONTEXT);
  (void)stream;
  if (!function || function->context != context_id()) return ERROR_INVALID_HANDLE;
  call_note(" %s grid=%u,%u,%u block=%u,%u,%u shared=%u", function->name, grid_x, grid_y, grid_z,
            block_x, block_y, block_z, shared);
  const struct standin_signature *signature = &function->signature;
  if (extra || (signature->count && !parameters))
    return call_misused(ERROR_INVALID_VALUE, "parameters must come as kernelParams");
  struct command launch = {DO_LAUNCH, .handle = function->handle, .bytes = shared,
                           .grid = {grid_x, grid_y, grid_z}, .block = {block_x, block_y, block_z}};
  TRY(check_shape(&launch, function));

  static char packed[STANDIN_PARAMETER_BYTES];
  for (unsigned i = 0; i < signature->count; i++)
    memcpy(packed + signature->parameters[i].offset, parameters[i], signature->parameters[i].size);
  channel_send(launch, packed, signature->bytes);
  return CU_OK;
}
