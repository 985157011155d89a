/* The translated files that are loaded: their variables, and what their kernels reach. */
#include "objects/modules.h"

#include "core/busy.h"
#include "support/error.h"
#include "support/loaded_files.h"
#include "support/pages.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct variable {
  struct kpar_range range; /* with its padding */
  struct kpar_object object;
};

struct kpar_module_state {
  struct variable *statics;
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

static void lock(void) {
  kpar_busy_begin();
  pthread_mutex_lock(&registry_lock);
}

static void unlock(void) {
  pthread_mutex_unlock(&registry_lock);
  kpar_busy_end();
}

__attribute__((constructor)) static void prepare_for_fork(void) {
  pthread_atfork(lock, unlock, unlock);
}

bool kpar_has_device_code(void) { return has_device_code; }

unsigned kpar_module_flags(void) { return module_flags; }

static bool in_own_file(uintptr_t address) {
  KPAR_EACH (file, own_files)
    if (kpar_holds(*file, address)) return true;
  return false;
}

bool kpar_in_own_data(uintptr_t address) {
  lock();
  bool own = in_own_file(address);
  unlock();
  return own && !kpar_is_code(address);
}

void kpar_relocatable_modules(struct kpar_modules *modules) {
  lock();
  KPAR_EACH (module, relocatable.list) KPAR_APPEND(modules->list) = *module;
  unlock();
}

bool kpar_static_at(uintptr_t address, struct kpar_object *variable) {
  lock();
  const struct variable *found = kpar_range_at(statics, address);
  if (found) *variable = found->object;
  unlock();
  return found && kpar_holds(variable->at, address);
}

bool kpar_statics_clip(uintptr_t address, struct kpar_extent *gap) {
  lock();
  bool outside = !kpar_range_at(statics, address);
  if (outside) kpar_range_clip(statics, address, gap);
  unlock();
  return outside;
}

/* Several files may list the same variable. And a library's may have been copied into the program,
 * without its padding. */
static void add_static(struct kpar_module_state *state, struct kpar_extent file,
                       const struct kpar_static *listed) {
  uintptr_t start = (uintptr_t)listed->extent.address, end = start + listed->extent.bytes;
  if (start == end || kpar_range_within(statics, start, end)) return;
  struct kpar_object object = {.at = {start, end},
                               .kind = KPAR_OBJECT_VARIABLE,
                               .span = {start, end},
                               .constant = listed->flags & KPAR_STATIC_CONSTANT};
  struct kpar_extent pages = kpar_pages_round(object.at);
  object.padded = listed->flags & KPAR_STATIC_PADDED &&
                  kpar_page_bytes() == KPAR_STATIC_ALIGNMENT && start == pages.start &&
                  kpar_holds(file, start) && !kpar_range_within(statics, pages.start, pages.end);
  if (object.padded) object.span = pages;
  struct variable *variable = &state->statics[state->static_count++];
  *variable = (struct variable){.range.at = object.span, .object = object};
  kpar_range_insert(&statics, &variable->range);
}

void kpar_modules_add(struct kpar_module *module) {
  if (module->abi != KPAR_ABI)
    kpar_fail("%s was compiled for version %u of kpar's runtime interface, but this is version %d; "
              "compile it again",
              module->file, module->abi, KPAR_ABI);
  if (module->state) return;
  struct kpar_module_state *state = module->state = kpar_zeroed(sizeof *state);
  size_t local_count = (size_t)(module->local_statics_end - module->local_statics);
  state->statics = kpar_zeroed((module->static_count + local_count) * sizeof *state->statics);
  struct kpar_extent program = kpar_file_data(NULL), file = kpar_file_data(module);
  module_flags |= module->flags;
  lock();
  if (!own_files.count) KPAR_APPEND(own_files) = program;
  if (!in_own_file(file.start) || !in_own_file(file.end - 1)) KPAR_APPEND(own_files) = file;
  for (unsigned i = 0; i < module->static_count; i++) add_static(state, file, &module->statics[i]);
  for (size_t i = 0; i < local_count; i++)
    if (module->local_statics[i].module == module)
      add_static(state, file, &module->local_statics[i].variable);
  if (module->image && module->relocatable) KPAR_APPEND(relocatable.list) = module;
  unlock();
  if (module->image) has_device_code = true;
}

void kpar_modules_remove(struct kpar_module *module) {
  struct kpar_module_state *state = module->state;
  KPAR_EACH (kernel, state->kernels) {
    (*kernel)->kernel->state = NULL;
    free((*kernel)->ranges);
    free((*kernel)->device);
    free((void *)(*kernel)->reaches.items);
    free(*kernel);
  }
  lock();
  for (unsigned i = 0; i < state->static_count; i++)
    kpar_range_remove(&statics, &state->statics[i].range);
  for (size_t i = relocatable.list.count; i-- > 0;)
    if (relocatable.list.items[i] == module)
      relocatable.list.items[i] = relocatable.list.items[--relocatable.list.count];
  unlock();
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
