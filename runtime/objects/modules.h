/* The translated files that are loaded: their variables, and what their kernels reach. */
#ifndef KPAR_OBJECTS_MODULES_H
#define KPAR_OBJECTS_MODULES_H

#include "core/object.h"
#include "support/list.h"

#include <kpar/launch.h>

/* Adding twice is harmless. Once kernels have run, removing needs the memory lock. */
void kpar_modules_add(struct kpar_module *module);
void kpar_modules_remove(struct kpar_module *module);

/* Whether any module so far has had some. */
bool kpar_has_device_code(void);

/* The variables of static storage that the files list. Thread-safe. */
bool kpar_static_at(uintptr_t address, struct kpar_object *variable);

/* As kpar_range_clip. Returns false if the address is in the padding of one. */
bool kpar_statics_clip(uintptr_t address, struct kpar_extent *gap);

/* Whether the address is in data of the program, or of a library with directives. */
bool kpar_in_own_data(uintptr_t address);

/* The flags of every module that has been loaded. */
unsigned kpar_module_flags(void);

struct kpar_modules {
  KPAR_LIST(struct kpar_module *) list;
};

/* Appends every loaded module whose device code is relocatable. Thread-safe. */
void kpar_relocatable_modules(struct kpar_modules *modules);

/* The rest needs the memory lock. */

struct kpar_kernel_state {
  struct kpar_kernel *kernel;
  /* The kernel's own reach, then that of every function that it may call in other files. */
  KPAR_LIST(const struct kpar_reach *) reaches;
  unsigned flags;        /* of all those */
  bool tests_exceptions; /* the program, or a library that holds some of this code */
  bool skips_cache;      /* its latest launch had no use for the launch cache */
  /* Counts of pointers that its walks visit while they go by every range; see launch/walk.c. */
  size_t narrow_work;  /* so far */
  size_t narrow_until; /* since the device has had no room for its whole tables */
  long *ranges;        /* launch/ranges.c's; one allocation */
  void *device;        /* gpu/'s; one allocation, which is freed with the module */
};

struct kpar_kernel_state *kpar_kernel_state(struct kpar_kernel *kernel);

#endif
