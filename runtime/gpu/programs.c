/* Loads device code at first use, and links the files that call each other's functions. */
#include "gpu/programs.h"

#include "coherence/transfer.h"
#include "core/lock.h"
#include "core/refusal.h"
#include "gpu/faults.h"
#include "gpu/pool.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static struct kpar_program *programs;
static unsigned long unloads;

unsigned long kpar_program_epoch(void) { return unloads + kpar_gpu.resets; }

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
static void *load(struct kpar_modules *modules) {
  const struct kpar_device *driver = kpar_gpu.driver;
  bool links = modules->list.items[0]->relocatable;
  char why[2560];
  void *code;
  kpar_status status;
  while (
      (status = driver->load(modules->list.items, modules->list.count, &code, why, sizeof why))) {
    if (status == driver->out_of_memory ? kpar_gpu_trim()
                                        : links && (widen(modules, false) || widen(modules, true)))
      continue;
    kpar_gpu_wait(); /* the true cause may be the fault of an earlier kernel */
    kpar_decline(KPAR_GPU_UNFIT, "%s", why);
    return NULL;
  }
  return code;
}

static bool is_lost(const struct kpar_program *program) {
  return program->resets != kpar_gpu.resets;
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
  KPAR_APPEND(wanted.list) = kernel->kernel->reach.module; /* its own comes first */
  KPAR_EACH (reach, kernel->reaches)
    if (!includes(&wanted, (*reach)->module)) KPAR_APPEND(wanted.list) = (*reach)->module;
  struct kpar_program *program = programs;
  while (program && (is_lost(program) || !includes_all(&program->members, &wanted)))
    program = program->next;
  void *code = program ? NULL : load(&wanted);
  if (!code) {
    free((void *)wanted.list.items);
    return program;
  }
  program = kpar_zeroed(sizeof *program);
  *program = (struct kpar_program){
      .next = programs, .code = code, .resets = kpar_gpu.resets, .members = wanted};
  return programs = program;
}

struct kpar_variable *kpar_program_variable(struct kpar_program *program, const char *name) {
  struct kpar_variable *variable = program->variables;
  while (variable && strcmp(variable->name, name) != 0) variable = variable->next;
  if (variable) return variable;
  void *device = NULL;
  size_t bytes = 0;
  kpar_gpu_check(kpar_gpu.driver->variable(program->code, name, &device, &bytes),
                 "finding a device variable");
  variable = kpar_zeroed(sizeof *variable + bytes);
  variable->name = kpar_duplicate(name);
  variable->device = device;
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
  if (kpar_gpu_is_open() && !is_lost(program)) {
    KPAR_GPU_ENTER();
    kpar_gpu_wait();
    kpar_gpu_check(kpar_gpu.driver->unload(program->code), "unloading device code");
  }
  for (struct kpar_variable *next; program->variables; program->variables = next) {
    next = program->variables->next;
    free(program->variables->name);
    free(program->variables);
  }
  free((void *)program->members.list.items);
  free(program);
  unloads++;
}

void kpar_programs_unload(const struct kpar_module *module) {
  kpar_gpu_notice_reset();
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
