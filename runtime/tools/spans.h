/* Spans are the events that begin and end: kernels, copies, fences and regions. */
#ifndef KPAR_TOOLS_SPANS_H
#define KPAR_TOOLS_SPANS_H

#include "tools/clients.h"

#include <pthread.h>

enum kpar_span_kind { KPAR_SPAN_KERNEL, KPAR_SPAN_COPY, KPAR_SPAN_FENCE, KPAR_SPAN_REGION };

struct kpar_copy_event {
  struct kpar_side to, from;
  size_t bytes;
  enum kpar_copy_cause cause;
};

struct kpar_span {
  enum kpar_span_kind kind;
  const char *name; /* null for a copy; a region's lasts only while its begin is told */
  uint32_t device;  /* of a kernel or a fence */
  const struct kpar_launch *launch;
  enum kpar_pattern pattern; /* the launch's, which may be gone when finalizing ends the span */
  struct kpar_copy_event copy;

  pthread_t thread;
  bool overdue; /* someone has given up waiting for it */
  bool heard[KPAR_ROLES];
  uint64_t ids[KPAR_ROLES];
  struct kpar_timing *timing; /* the profiler's */
};

void kpar_tools_begin_region(const char *name);

/* The rest needs the tools' lock. */

/* The kernel that this thread is running, or null. */
struct kpar_span *kpar_current_kernel(void);
const struct kpar_launch *kpar_current_launch(void);

/* Ends the open spans of every thread. */
void kpar_spans_close(void);

#endif
