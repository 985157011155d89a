/* Device code, loaded at first use. Needs the memory lock. */
#ifndef KPAR_GPU_PROGRAMS_H
#define KPAR_GPU_PROGRAMS_H

#include "objects/modules.h"

/* A module variable, and what it holds. */
struct kpar_variable {
  struct kpar_variable *next;
  char *name;
  void *device; /* null if the program has none of that name */
  size_t bytes;
  bool set;
  char value[];
};

/* One file's device code, or that of several files, linked. */
struct kpar_program {
  struct kpar_program *next;
  void *code;
  unsigned resets; /* of the GPU, when it was loaded */
  struct kpar_modules members;
  struct kpar_variable *variables;
};

/* Changes when a program is unloaded or lost. */
unsigned long kpar_program_epoch(void);

/* Declines, with null, if the driver cannot load it. */
struct kpar_program *kpar_program_for(const struct kpar_kernel_state *kernel);

struct kpar_variable *kpar_program_variable(struct kpar_program *program, const char *name);

/* Queues a copy, if the value is new. */
void kpar_variable_set(struct kpar_variable *variable, const void *value, size_t bytes);

/* Those that hold the module's code. */
void kpar_programs_unload(const struct kpar_module *module);

#endif
