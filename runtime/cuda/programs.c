/* Loads device code at first use, and links the files that call each other's functions. */
#include "cuda/programs.h"

#include "cuda/gpu.h"
#include "memory/lock.h"
#include "memory/transfer.h"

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

static void check_code(cu_result result, const char *file) {
  if (result == CU_NO_BINARY)
    kpar_task_fail("%s has no code for this GPU (%s); compile it with --kpar-cuda=sm_%u%u", file,
                   kpar_gpu.name, kpar_gpu.major, kpar_gpu.minor);
  if (result == CU_PTX_TOO_NEW)
    kpar_task_fail("the CUDA driver is too old for the toolkit that compiled %s; update the "
                   "driver, or compile with --kpar-cuda=sm_%u%u",
                   file, kpar_gpu.major, kpar_gpu.minor);
  kpar_gpu_check(result, "loading device code");
}

static cu_module load(const void *image, const char *file) {
  cu_module code;
  cu_result result;
  do result = kpar_cu.module_load(&code, image);
  while (result == CU_OUT_OF_MEMORY && kpar_gpu_trim());
  check_code(result, file);
  return code;
}

static char link_log[2048];

/* Returns null, with the reason in link_log, if the modules do not make a whole. */
static cu_module try_link(const struct kpar_modules *modules, const char *file) {
  int options[] = {CU_ERROR_LOG, CU_ERROR_LOG_BYTES};
  void *values[] = {link_log, kpar_pointer(sizeof link_log - 1)};
  cu_link link;
  memset(link_log, 0, sizeof link_log);
  kpar_gpu_check(kpar_cu.link_create(2, options, values, &link), "linking device code");
  cu_result result = CU_OK;
  for (size_t i = 0; i < modules->list.count && !result; i++) {
    const struct kpar_module *module = modules->list.items[i];
    result = kpar_cu.link_add(link, CU_INPUT_FATBINARY, module->image->bytes, module->image->size,
                              module->file, 0, NULL, NULL);
    if (result == CU_NO_BINARY || result == CU_PTX_TOO_NEW) check_code(result, module->file);
  }
  void *image;
  size_t bytes;
  if (!result) result = kpar_cu.link_complete(link, &image, &bytes);
  if (result && !*link_log) kpar_driver_explain(result, link_log, sizeof link_log);
  cu_module code = result ? NULL : load(image, file);
  kpar_gpu_check(kpar_cu.link_destroy(link), "linking device code");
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
  while (!(code = try_link(modules, file)))
    if (!widen(modules, false) && !widen(modules, true))
      kpar_task_fail("its device code does not link: %s", link_log);
  return code;
}

struct kpar_program *kpar_program_for(const struct kpar_kernel_state *kernel) {
  struct kpar_modules wanted = {0};
  KPAR_EACH (reach, kernel->reaches) {
    struct kpar_module *module = (*reach)->module;
    if (!module->image)
      kpar_task_fail("it calls a function of %s, which was compiled without --kpar-cuda",
                     module->file);
    if (!includes(&wanted, module)) KPAR_APPEND(wanted.list) = module;
  }
  for (struct kpar_program *program = programs; program; program = program->next)
    if (includes_all(&program->members, &wanted)) {
      free((void *)wanted.list.items);
      return program;
    }
  const struct kpar_module *own = kernel->kernel->reach.module;
  struct kpar_program *program = kpar_zeroed(sizeof *program);
  program->members = wanted;
  program->code = own->relocatable ? link_modules(&program->members, own->file)
                                   : load(own->image->bytes, own->file);
  program->next = programs;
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
  for (struct kpar_program **link = &programs; *link;) {
    struct kpar_program *program = *link;
    if (includes(&program->members, module)) {
      *link = program->next;
      destroy(program);
    } else {
      link = &program->next;
    }
  }
}
