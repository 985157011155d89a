/* What gpu/ needs of a vendor's driver. cuda/ fills the table, and holds no policy of its own. */
#ifndef KPAR_CORE_DEVICE_H
#define KPAR_CORE_DEVICE_H

#include "core/backend.h"

#include <kpar/launch.h>

/* What the device and one compiled kernel allow. */
struct kpar_limits {
  unsigned multiprocessors;
  unsigned threads_per_multiprocessor;
  unsigned registers_per_multiprocessor;
  size_t shared_per_multiprocessor;
  size_t shared_per_block; /* the opt-in maximum, less the kernel's static shared memory */
  size_t static_shared;
  unsigned threads_per_block; /* of this kernel */
  unsigned registers;         /* of this kernel, per thread */
};

struct kpar_device_info {
  char name[128];
  struct kpar_limits limits; /* without a kernel's own */
  void *stream;              /* all work goes through it */
};

/* Memory that the driver sets aside for all kernels. */
enum kpar_device_reserve { KPAR_THREAD_STACK, KPAR_DEVICE_HEAP };

/* One launch. */
struct kpar_device_call {
  void *function;
  unsigned blocks, threads;
  size_t shared_bytes;
  void **parameters;
};

/* 0, or one of the vendor's error codes. */
typedef int kpar_status;

/* From `limit` on, the functions need kpar's context to be current. */
struct kpar_device {
  const char *name;
  enum kpar_backend_kind kind;
  const char *device_space, *pinned_space;

  kpar_status out_of_memory, not_ready, illegal_address;
  const char *(*explain)(kpar_status status, char *text, size_t size); /* returns `text` */

  /* Returns the number of devices, or 0 and the reason. */
  int (*start)(char *why, size_t size);
  int (*chosen)(void); /* the device that the program has chosen on this thread, or -1 */
  kpar_status (*open)(unsigned ordinal, struct kpar_device_info *info); /* and selects it */
  bool (*is_current)(void); /* kpar's context, with no reset since it was opened */
  bool (*was_reset)(void);
  void *(*foreign_context)(void);       /* the current one, unless that is kpar's */
  kpar_status (*select)(void *context); /* null selects kpar's */

  kpar_status (*limit)(enum kpar_device_reserve reserve, size_t *bytes);
  kpar_status (*set_limit)(enum kpar_device_reserve reserve, size_t bytes);

  /* Memory. Fills and copies are queued. */
  kpar_status (*allocate)(int space, size_t bytes, void **memory);
  kpar_status (*release)(int space, void *memory);
  kpar_status (*fill)(void *memory, int byte, size_t bytes);
  kpar_status (*copy)(void *to, const void *from, size_t bytes);
  kpar_status (*copy_rows)(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                           size_t bytes, size_t rows);
  kpar_status (*locate)(uintptr_t address, struct kpar_object *object); /* empty if unknown */

  /* The queue. */
  kpar_status (*wait)(void);
  kpar_status (*query)(void);
  kpar_status (*event_create)(bool timed, void **event);
  kpar_status (*event_record)(void *event);
  kpar_status (*event_query)(void *event);
  kpar_status (*event_wait)(void *event);
  kpar_status (*event_seconds)(void *from, void *to, double *seconds);

  /* Code. `load` links the modules if they are relocatable, and explains a failure. */
  kpar_status (*load)(struct kpar_module *const *modules, size_t count, void **code, char *why,
                      size_t size);
  kpar_status (*unload)(void *code);
  kpar_status (*variable)(void *code, const char *name, void **address,
                          size_t *bytes); /* or null */
  /* Fills in the function's own limits. */
  kpar_status (*function)(void *code, const char *name, void **function,
                          struct kpar_limits *limits);
  kpar_status (*allow_shared)(void *function, size_t bytes);
  kpar_status (*launch)(const struct kpar_device_call *call);

  /* A graph runs its launches in order. Even one that has failed must be destroyed; `exists` is
   * false after a reset. */
  kpar_status (*graph_create)(const struct kpar_device_call *calls, size_t count, void **graph);
  kpar_status (*graph_set)(void *graph, size_t number, const struct kpar_device_call *call);
  kpar_status (*graph_launch)(void *graph);
  void (*graph_destroy)(void *graph, bool exists);
};

#endif
