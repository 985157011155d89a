/* Loads and links fat binaries, and finds what is in them. */
#include "cuda/parts.h"

#include <stdio.h>

static cu_result explain(cu_result result, const char *file, const char *log, char *why,
                         size_t size) {
  char cause[256];
  const unsigned architecture = 10 * kpar_cuda.major + kpar_cuda.minor;
  if (result == CU_NO_BINARY && architecture < 70)
    snprintf(why, size, "kpar needs a GPU of sm_70 or later, and this one (%s) is sm_%u",
             kpar_cuda.name, architecture);
  else if (result == CU_NO_BINARY)
    snprintf(why, size, "%s has no code for this GPU (%s); compile it with --kpar-cuda=sm_%u%s",
             file, kpar_cuda.name, architecture,
             architecture < 75 ? " and a CUDA 12 toolkit, since later ones lack that GPU" : "");
  else if (result == CU_PTX_TOO_NEW)
    snprintf(why, size,
             "the CUDA driver is too old for the toolkit that compiled %s; update the driver, or "
             "compile with --kpar-cuda=sm_%u%u",
             file, kpar_cuda.major, kpar_cuda.minor);
  else if (result && *log)
    snprintf(why, size, "its device code does not link: %s", log);
  else if (result)
    snprintf(why, size, "the CUDA driver cannot load the code of %s: %s", file,
             kpar_driver_explain(result, cause, sizeof cause));
  return result;
}

static cu_result link_and_load(struct kpar_module *const *modules, size_t count, cu_module *code,
                               char *why, size_t size) {
  char log[2048] = "";
  const char *file = modules[0]->file;
  int options[] = {CU_ERROR_LOG, CU_ERROR_LOG_BYTES};
  void *values[] = {log, kpar_pointer(sizeof log - 1)}, *image = NULL;
  cu_link link = NULL;
  size_t bytes;
  cu_result result = kpar_cu.link_create(2, options, values, &link);
  for (size_t i = 0; i < count && !result; i++) {
    const struct kpar_module *module = modules[i];
    result = kpar_cu.link_add(link, CU_INPUT_FATBINARY, module->image->bytes, module->image->size,
                              module->file, 0, NULL, NULL);
    if (result) file = module->file;
  }
  if (!result) result = kpar_cu.link_complete(link, &image, &bytes);
  if (!result) result = kpar_cu.module_load(code, image);
  if (link) kpar_cu.link_destroy(link);
  return explain(result, file, log, why, size);
}

kpar_status kpar_cuda_load(struct kpar_module *const *modules, size_t count, void **code, char *why,
                           size_t size) {
  const struct kpar_module *own = modules[0];
  if (own->relocatable) return link_and_load(modules, count, (cu_module *)code, why, size);
  return explain(kpar_cu.module_load((cu_module *)code, own->image->bytes), own->file, "", why,
                 size);
}

/* The compiler drops a variable that no code reads. */
kpar_status kpar_cuda_variable(void *code, const char *name, void **address, size_t *bytes) {
  cu_result result = kpar_cu.module_global(address, bytes, code, name);
  if (result != CU_NOT_FOUND) return result;
  *address = NULL;
  *bytes = 0;
  return CU_OK;
}

kpar_status kpar_cuda_function(void *code, const char *name, void **function,
                               struct kpar_limits *limits) {
  int shared = 0, threads = 0, registers = 0;
  cu_result result = kpar_cu.module_function((cu_function *)function, code, name);
  if (!result) result = kpar_cu.function_attribute(&shared, CU_KERNEL_SHARED, *function);
  if (!result) result = kpar_cu.function_attribute(&threads, CU_KERNEL_THREADS, *function);
  if (!result) result = kpar_cu.function_attribute(&registers, CU_KERNEL_REGISTERS, *function);
  limits->static_shared = shared;
  limits->threads_per_block = threads;
  limits->registers = registers;
  return result;
}
