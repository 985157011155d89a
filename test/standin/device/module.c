/* Loads images as shared objects, and launches their kernels. */
#include "device.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The host cannot reach a module's variable, so it is given a mirror in the arena, which kernels
 * start from. */
struct variable {
  struct variable *next;
  struct range storage;
  char *mirror;
  char before[]; /* its bytes at the start of the running kernel */
};

struct function {
  struct function *next;
  struct module *module;
  struct standin_kernel kernel;
  struct range static_shared;
  char name[];
};

struct module {
  void *library;
  int file; /* open, so that no other module gets its path */
  struct variable *variables;
  struct function *functions;
};

void module_load(const char *elf, size_t bytes) {
  int file = memfd_create("module", 0);
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  void *library = write(file, elf, bytes) == (ssize_t)bytes ? dlopen(path, RTLD_NOW) : NULL;
  control->result = library ? 0 : ERROR_INVALID_IMAGE;
  if (!library) {
    close(file);
    return;
  }
  struct module *module = required(malloc(sizeof *module));
  *module = (struct module){.library = library, .file = file};
  control->handle = module;
}

void module_unload(void *handle) {
  struct module *module = handle;
  for (struct variable *next; module->variables; module->variables = next) {
    next = module->variables->next;
    free(module->variables);
  }
  for (struct function *next; module->functions; module->functions = next) {
    next = module->functions->next;
    free(module->functions);
  }
  dlclose(module->library);
  close(module->file);
  free(module);
}

static int measure_segment(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct range *segment = data;
  for (int i = 0; object->dlpi_tls_data == segment->start && i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_TLS) segment->bytes = object->dlpi_phdr[i].p_memsz;
  return 0;
}

/* The prelude makes `__shared__` variables thread-local. */
static struct range shared_variables(const struct module *module) {
  struct range segment = {0};
  dlinfo(module->library, RTLD_DI_TLS_DATA, (void *)&segment.start);
  if (segment.start) dl_iterate_phdr(measure_segment, &segment);
  return segment;
}

void module_function(void *handle, const char *name) {
  struct module *module = handle;
  char *symbol = NULL;
  required(asprintf(&symbol, "standin_describe_%s", name) < 0 ? NULL : symbol);
  void (*describe)(struct standin_kernel *) = dlsym(module->library, symbol);
  free(symbol);
  control->result = describe ? 0 : ERROR_NOT_FOUND;
  if (!describe) return;

  struct function *function = required(calloc(1, sizeof *function + strlen(name) + 1));
  memcpy(function->name, name, strlen(name) + 1);
  function->module = module;
  function->next = module->functions;
  module->functions = function;
  describe(&function->kernel);
  function->static_shared = shared_variables(module);
  control->handle = function;
  control->signature = function->kernel.signature;
  control->bytes = function->static_shared.bytes;
}

static struct range find_variable(const struct module *module, const char *name) {
  char *address = dlsym(module->library, name);
  Dl_info info;
  const ElfW(Sym) *symbol = NULL;
  if (!address || !dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol ||
      ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT)
    return (struct range){0};
  return (struct range){address, symbol->st_size};
}

void module_measure(void *handle, const char *name) {
  control->bytes = find_variable(handle, name).bytes;
  control->result = control->bytes ? 0 : ERROR_NOT_FOUND;
}

void module_mirror(void *handle, const char *name, char *mirror) {
  struct module *module = handle;
  struct range storage = find_variable(module, name);
  struct variable *variable = required(malloc(sizeof *variable + storage.bytes));
  *variable = (struct variable){module->variables, storage, mirror};
  module->variables = variable;
  memcpy(mirror, storage.start, storage.bytes);
}

/* Only if it differs from `reference`: a constant table cannot be written, and a kernel may have
 * written the mirror through a pointer. */
static void copy_changed(char *to, const char *from, const char *reference, size_t bytes) {
  if (memcmp(from, reference, bytes) != 0) memcpy(to, from, bytes);
}

void module_launch(const struct command *command, char *parameters) {
  const struct function *function = command->handle;
  const struct standin_signature *signature = &function->kernel.signature;
  void *addresses[STANDIN_MAX_PARAMETERS];
  for (unsigned i = 0; i < signature->count; i++)
    addresses[i] = parameters + signature->parameters[i].offset;

  for (struct variable *each = function->module->variables; each; each = each->next) {
    copy_changed(each->storage.start, each->mirror, each->storage.start, each->storage.bytes);
    memcpy(each->before, each->mirror, each->storage.bytes);
  }
  struct launch launch = {function->name, function->kernel.run, addresses, function->static_shared,
                          command->bytes};
  run_grid(&launch, command->grid, command->block);
  for (struct variable *each = function->module->variables; each; each = each->next)
    copy_changed(each->mirror, each->storage.start, each->before, each->storage.bytes);
}
