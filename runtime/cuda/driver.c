/* Loads the CUDA driver. */
#include "cuda/driver.h"

#include <dlfcn.h>
#include <stdio.h>

struct kpar_driver kpar_cu;

const char *kpar_driver_explain(cu_result result, char *text, size_t size) {
  const char *name = NULL, *description = NULL;
  if (kpar_cu.error_name(result, &name) || kpar_cu.error_string(result, &description))
    snprintf(text, size, "CUDA error %d", result);
  else
    snprintf(text, size, "%s (%s)", description, name);
  return text;
}

/* Returns the name of a function that is missing, or null. */
static const char *bind_functions(void *library) {
#define ENTRY(member, symbol, parameters) {#symbol, offsetof(struct kpar_driver, member)},
  static const struct {
    const char *name;
    size_t offset;
  } entries[] = {KPAR_CUDA_FUNCTIONS(ENTRY)};
  const char *missing = NULL;
  for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
    void *function = dlsym(library, entries[i].name);
    *(void **)((char *)&kpar_cu + entries[i].offset) = function;
    if (!function) missing = entries[i].name;
  }
  return missing;
}

bool kpar_driver_load(char *why, size_t size) {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    snprintf(why, size, "there is no CUDA driver (%s)", dlerror());
    return false;
  }
  const char *missing = bind_functions(library);
  int version = KPAR_OLDEST_DRIVER;
  if (kpar_cu.version && !kpar_cu.version(&version) && version < KPAR_OLDEST_DRIVER) {
    snprintf(why, size, "the CUDA driver is too old: it supports CUDA %d.%d, and kpar needs %d.0",
             version / 1000, version % 1000 / 10, KPAR_OLDEST_DRIVER / 1000);
    return false;
  }
  if (missing) {
    snprintf(why, size, "the CUDA driver is too old: it lacks %s", missing);
    return false;
  }
  char text[256];
  cu_result result = kpar_cu.init(0);
  if (result)
    snprintf(why, size, "the CUDA driver does not start: %s",
             kpar_driver_explain(result, text, sizeof text));
  return !result;
}
