/* Shows kernels and marks to NVIDIA's profilers, as NVTX ranges.
 *
 * Such a profiler names a library of its own in the environment. Each user of NVTX loads that, and
 * hands it tables of function pointers to fill in. NVIDIA's headers would do this, but kpar builds
 * without the CUDA toolkit. The numbers here are those of version 3, in nvtxTypes.h. */
#include "tools/nvtx.h"

#include "core/settings.h"
#include "support/error.h"
#include "tools/spans.h"

#include <dlfcn.h>

enum { CALLBACKS_TABLE = 1, VERSION_TABLE = 3, VERSION = 3 };
enum { CORE_MODULE = 1, MODULES = 7, MOST_FUNCTIONS = 16 };
enum { MARK = 2, RANGE_PUSH = 9, RANGE_POP = 11 };

typedef void (*any_function)(void);
static any_function functions[MODULES][MOST_FUNCTIONS];

/* A module's table points to its functions, from 1 on, and ends with a null. */
static int get_module(int module, any_function ***table, unsigned *size) {
  static const unsigned sizes[MODULES] = {0, 16, 9, 15, 7, 16, 7};
  static any_function *places[MODULES][MOST_FUNCTIONS + 1];
  if (module < CORE_MODULE || module >= MODULES) return 0;
  for (unsigned i = 1; i < sizes[module]; i++) places[module][i] = &functions[module][i];
  if (table) *table = places[module];
  if (size) *size = sizes[module];
  return 1;
}

static void set_version(uint32_t version) { (void)version; }

static const void *get_table(uint32_t id) {
  static const struct {
    size_t size;
    int (*get_module)(int, any_function ***, unsigned *);
  } callbacks = {sizeof callbacks, get_module};
  static const struct {
    size_t size;
    uint32_t version, reserved;
    void (*set_version)(uint32_t);
  } version = {sizeof version, VERSION, 0, set_version};
  if (id == CALLBACKS_TABLE) return &callbacks;
  return id == VERSION_TABLE ? &version : NULL;
}

/* The profiler sees copies by itself. */
static void begin_range(struct kpar_span *span) {
  if (span->kind != KPAR_SPAN_COPY)
    ((int (*)(const char *))functions[CORE_MODULE][RANGE_PUSH])(span->name);
}

/* Ranges nest in each thread, so no other can end them. */
static void end_range(struct kpar_span *span) {
  if (span->kind != KPAR_SPAN_COPY && pthread_equal(span->thread, pthread_self()))
    ((int (*)(void))functions[CORE_MODULE][RANGE_POP])();
}

void kpar_nvtx_connect(struct kpar_client *client) {
  const char *path = kpar_setting("NVTX_INJECTION64_PATH");
  if (!path) return;
  void *library = dlopen(path, RTLD_LAZY);
  int (*initialize)(const void *(*)(uint32_t)) = NULL;
  if (library) *(void **)&initialize = dlsym(library, "InitializeInjectionNvtx2");
  const any_function *core = functions[CORE_MODULE];
  if (!initialize) kpar_warn("the profiler's library %s takes no NVTX ranges", path);
  /* compute-sanitizer has such a library, but no use for ranges. */
  if (!initialize || !initialize(get_table) || !core[RANGE_PUSH] || !core[RANGE_POP]) return;
  client->begin_span = begin_range;
  client->end_span = end_range;
  client->on.profile_event = (void (*)(const char *))core[MARK];
  client->on.request_tool_settings = kpar_decline_fences;
}
