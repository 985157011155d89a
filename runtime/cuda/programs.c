/* Loads device code at first use, and links the files that call each other's functions. */
#include "cuda/programs.h"

#include "cuda/gpu.h"
#include "memory/lock.h"
#include "memory/transfer.h"
#include "refusal.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

unsigned long kpar_program_epoch = 1;

static struct kpar_program *programs;

static bool includes(const struct kpar_modules *modules, const struct kpar_module *module) {
  KPAR_EACH (member, modules->list)
    if (*member == module) return true;
  return false;
}

static bool includes_all(const struct kpar_modules *modules, const struct kpar_modules *wanted) {
  KPAR_EACH (module, wanted->list)
    if (!includes(modules, *module)) return false;
  return true;
}

/* Declines, unless the true cause is the fault of an earlier kernel. */
static void refuse_code(cu_result result, const char *file) {
  char cause[256];
  kpar_gpu_wait();
  if (result == CU_NO_BINARY)
    kpar_decline(KPAR_GPU_UNFIT,
                 "%s has no code for this GPU (%s); compile it with --kpar-cuda=sm_%u%u", file,
                 kpar_gpu.name, kpar_gpu.major, kpar_gpu.minor);
  else if (result == CU_PTX_TOO_NEW)
    kpar_decline(KPAR_GPU_UNFIT,
                 "the CUDA driver is too old for the toolkit that compiled %s; update the "
                 "driver, or compile with --kpar-cuda=sm_%u%u",
                 file, kpar_gpu.major, kpar_gpu.minor);
  else
    kpar_decline(KPAR_GPU_UNFIT, "the CUDA driver cannot load the code of %s: %s", file,
                 kpar_driver_explain(result, cause, sizeof cause));
}

static cu_module load(const void *image, const char *file) {
  cu_module code;
  cu_result result;
  do result = kpar_cu.module_load(&code, image);
  while (result == CU_OUT_OF_MEMORY && kpar_gpu_trim());
  if (result) refuse_code(result, file);
  return result ? NULL : code;
}

/* Declines if the modules do not make a whole. */
static cu_module try_link(const struct kpar_modules *modules, const char *file) {
  char log[2048] = "";
  int options[] = {CU_ERROR_LOG, CU_ERROR_LOG_BYTES};
  void *values[] = {log, kpar_pointer(sizeof log - 1)}, *image = NULL;
  cu_link link = NULL;
  size_t bytes;
  cu_result result = kpar_cu.link_create(2, options, values, &link);
  for (size_t i = 0; i < modules->list.count && !result; i++) {
    const struct kpar_module *module = modules->list.items[i];
    result = kpar_cu.link_add(link, CU_INPUT_FATBINARY, module->image->bytes, module->image->size,
                              module->file, 0, NULL, NULL);
    if (result) file = module->file;
  }
  if (!result) result = kpar_cu.link_complete(link, &image, &bytes);
  if (result && *log && result != CU_NO_BINARY && result != CU_PTX_TOO_NEW)
    kpar_decline(KPAR_GPU_UNFIT, "its device code does not link: %s", log);
  else if (result)
    refuse_code(result, file);
  cu_module code = result ? NULL : load(image, file);
  if (link) kpar_gpu_check(kpar_cu.link_destroy(link), "linking device code");
  return code;
}

static const void *file_of(const struct kpar_module *module) {
  Dl_info info;
  return dladdr(module, &info) ? info.dli_fbase : NULL;
}

static bool shares_file(const struct kpar_modules *modules, const struct kpar_module *module) {
  KPAR_EACH (member, modules->list)
    if (file_of(*member) == file_of(module)) return true;
  return false;
}

/* Adds the relocatable modules of the same programs and libraries, or of all. Returns whether there
 * were any. */
static bool widen(struct kpar_modules *modules, bool all) {
  struct kpar_modules loaded = {0};
  kpar_relocatable_modules(&loaded);
  size_t before = modules->list.count;
  KPAR_EACH (module, loaded.list)
    if (!includes(modules, *module) && (all || shares_file(modules, *module)))
      KPAR_APPEND(modules->list) = *module;
  free((void *)loaded.list.items);
  return modules->list.count > before;
}

/* A file's other kernels may call functions of files that this one never reaches. All files at once
 * is the last resort, since unrelated libraries may define the same name. */
static cu_module link_modules(struct kpar_modules *modules, const char *file) {
  cu_module code;
  do code = try_link(modules, file);
  while (!code && (widen(modules, false) || widen(modules, true)));
  return code;
}

static bool has_all_code(const struct kpar_kernel_state *kernel) {
  KPAR_EACH (reach, kernel->reaches)
    if (!(*reach)->module->image)
      return kpar_decline(KPAR_GPU_UNFIT,
                          "it calls a function of %s, which was compiled without --kpar-cuda",
                          (*reach)->module->file);
  return true;
}

struct kpar_program *kpar_program_for(const struct kpar_kernel_state *kernel) {
  if (!has_all_code(kernel)) return NULL;
  struct kpar_modules wanted = {0};
  KPAR_EACH (reach, kernel->reaches)
    if (!includes(&wanted, (*reach)->module)) KPAR_APPEND(wanted.list) = (*reach)->module;
  struct kpar_program *program = programs;
  while (program && !includes_all(&program->members, &wanted)) program = program->next;
  const struct kpar_module *own = kernel->kernel->reach.module;
  cu_module code = program            ? NULL
                   : own->relocatable ? link_modules(&wanted, own->file)
                                      : load(own->image->bytes, own->file);
  if (!code) {
    free((void *)wanted.list.items);
    return program;
  }
  program = kpar_zeroed(sizeof *program);
  *program = (struct kpar_program){.next = programs, .code = code, .members = wanted};
  return programs = program;
}

struct kpar_variable *kpar_program_variable(struct kpar_program *program, const char *name) {
  struct kpar_variable *variable = program->variables;
  while (variable && strcmp(variable->name, name) != 0) variable = variable->next;
  if (variable) return variable;
  void *device = NULL;
  size_t bytes = 0;
  cu_result result = kpar_cu.module_global(&device, &bytes, program->code, name);
  /* The compiler drops a variable that no code reads. */
  if (result != CU_NOT_FOUND) kpar_gpu_check(result, "finding a device variable");
  variable = kpar_zeroed(sizeof *variable + bytes);
  variable->name = kpar_duplicate(name);
  variable->device = result ? NULL : device;
  variable->bytes = bytes;
  variable->next = program->variables;
  return program->variables = variable;
}

void kpar_variable_set(struct kpar_variable *variable, const void *value, size_t bytes) {
  if (!variable->device) return;
  if (bytes > variable->bytes)
    kpar_task_fail("the device variable %s has %zu bytes, not %zu; compile every file again",
                   variable->name, variable->bytes, bytes);
  if (variable->set && !memcmp(variable->value, value, bytes)) return;
  memcpy(variable->value, value, bytes);
  variable->set = true;
  kpar_send_bytes((uintptr_t)variable->device, value, bytes);
}

static void destroy(struct kpar_program *program) {
  if (kpar_gpu_is_open()) {
    KPAR_GPU_ENTER();
    kpar_gpu_wait();
    kpar_gpu_check(kpar_cu.module_unload(program->code), "unloading device code");
  }
  for (struct kpar_variable *next; program->variables; program->variables = next) {
    next = program->variables->next;
    free(program->variables->name);
    free(program->variables);
  }
  free((void *)program->members.list.items);
  free(program);
  kpar_program_epoch++;
}

void kpar_programs_unload(struct kpar_module *module) {
  kpar_gpu_notice_reset();
  for (struct kpar_program **link = &programs; *link;) {
    struct kpar_program *program = *link;
    if (!module || includes(&program->members, module)) {
      *link = program->next;
      destroy(program);
    } else {
      link = &program->next;
    }
  }
}
