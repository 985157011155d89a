/* The translated files that are loaded: their variables, and what their kernels reach. */
#include "objects/modules.h"

#include "support/error.h"
#include "support/loaded_files.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct kpar_module_state {
  struct kpar_range *statics;
  unsigned static_count;
  KPAR_LIST(struct kpar_kernel_state *) kernels;
};

/* Not the memory lock: a constructor runs under the loader's lock, which a launch may need. */
static pthread_mutex_t registry_lock = PTHREAD_MUTEX_INITIALIZER;
static struct kpar_range *statics;
static struct kpar_modules relocatable;
static KPAR_LIST(struct kpar_extent) own_files;
static atomic_uint module_flags;

static atomic_bool has_device_code;

bool kpar_has_device_code(void) { return has_device_code; }

unsigned kpar_module_flags(void) { return module_flags; }

static bool in_own_file(uintptr_t address) {
  KPAR_EACH (file, own_files)
    if (kpar_holds(*file, address)) return true;
  return false;
}

bool kpar_in_own_data(uintptr_t address) {
  pthread_mutex_lock(&registry_lock);
  bool own = in_own_file(address);
  pthread_mutex_unlock(&registry_lock);
  return own && !kpar_is_code(address);
}

void kpar_relocatable_modules(struct kpar_modules *modules) {
  pthread_mutex_lock(&registry_lock);
  KPAR_EACH (module, relocatable.list) KPAR_APPEND(modules->list) = *module;
  pthread_mutex_unlock(&registry_lock);
}

bool kpar_static_at(uintptr_t address, struct kpar_extent *extent) {
  pthread_mutex_lock(&registry_lock);
  const struct kpar_range *found = kpar_range_at(statics, address);
  if (found) *extent = found->at;
  pthread_mutex_unlock(&registry_lock);
  return found != NULL;
}

void kpar_statics_clip(uintptr_t address, struct kpar_extent *gap) {
  pthread_mutex_lock(&registry_lock);
  kpar_range_clip(statics, address, gap);
  pthread_mutex_unlock(&registry_lock);
}

void kpar_modules_add(struct kpar_module *module) {
  if (module->abi != KPAR_ABI)
    kpar_fail("%s was compiled for version %u of kpar's runtime interface, but this is version %d; "
              "compile it again",
              module->file, module->abi, KPAR_ABI);
  if (module->state) return;
  struct kpar_module_state *state = module->state = kpar_zeroed(sizeof *state);
  state->statics = kpar_zeroed(module->static_count * sizeof *state->statics);
  struct kpar_extent program = kpar_file_data(NULL), file = kpar_file_data(module);
  module_flags |= module->flags;
  pthread_mutex_lock(&registry_lock);
  if (!own_files.count) KPAR_APPEND(own_files) = program;
  if (!in_own_file(file.start) || !in_own_file(file.end - 1)) KPAR_APPEND(own_files) = file;
  for (unsigned i = 0; i < module->static_count; i++) {
    struct kpar_operand variable = module->statics[i].extent;
    uintptr_t start = (uintptr_t)variable.address, end = start + variable.bytes;
    /* Several files may list the same variable. */
    if (start == end || kpar_range_within(statics, start, end)) continue;
    struct kpar_range *range = &state->statics[state->static_count++];
    range->at = (struct kpar_extent){start, end};
    kpar_range_insert(&statics, range);
  }
  if (module->image && module->relocatable) KPAR_APPEND(relocatable.list) = module;
  pthread_mutex_unlock(&registry_lock);
  if (module->image) has_device_code = true;
}

void kpar_modules_remove(struct kpar_module *module) {
  struct kpar_module_state *state = module->state;
  KPAR_EACH (kernel, state->kernels) {
    (*kernel)->kernel->state = NULL;
    free((*kernel)->device);
    free((void *)(*kernel)->reaches.items);
    free(*kernel);
  }
  pthread_mutex_lock(&registry_lock);
  for (unsigned i = 0; i < state->static_count; i++)
    kpar_range_remove(&statics, &state->statics[i]);
  for (size_t i = relocatable.list.count; i-- > 0;)
    if (relocatable.list.items[i] == module)
      relocatable.list.items[i] = relocatable.list.items[--relocatable.list.count];
  pthread_mutex_unlock(&registry_lock);
  free(state->statics);
  free((void *)state->kernels.items);
  free(state);
  module->state = NULL;
}

/* Other libraries do not count: NumPy, for one, tests the flags only round its own loops. */
static bool tests_exceptions(const struct kpar_module *module) {
  return kpar_file_imports(module, "fetestexcept") || kpar_file_imports(module, "fegetexceptflag");
}

static void add_reach(struct kpar_kernel_state *state, const struct kpar_reach *reach) {
  KPAR_EACH (known, state->reaches)
    if (*known == reach) return;
  KPAR_APPEND(state->reaches) = reach;
  state->flags |= reach->flags;
  state->tests_exceptions |= tests_exceptions(reach->module);
}

struct kpar_kernel_state *kpar_kernel_state(struct kpar_kernel *kernel) {
  if (kernel->state) return kernel->state;
  struct kpar_kernel_state *state = kernel->state = kpar_zeroed(sizeof *state);
  state->kernel = kernel;
  state->tests_exceptions = tests_exceptions(NULL);
  add_reach(state, &kernel->reach);
  for (size_t i = 0; i < state->reaches.count; i++) {
    const struct kpar_reach *reach = state->reaches.items[i];
    for (unsigned call = 0; call < reach->call_count; call++) add_reach(state, reach->calls[call]);
  }
  /* The program's own constructor may run before the file's. */
  kpar_modules_add(kernel->reach.module);
  struct kpar_module_state *module = kernel->reach.module->state;
  KPAR_APPEND(module->kernels) = state;
  return state;
}
