/* Times spans: by the clock on the host, and by timestamps in the queue of a GPU. */
#ifndef KPAR_PROFILER_TIMING_H
#define KPAR_PROFILER_TIMING_H

#include "profiler/profile.h"
#include "profiler/trace.h"
#include "tools/spans.h"

struct kpar_timing {
  struct kpar_trace_event event;      /* owns its name */
  struct kpar_timed_row *row;         /* null for a copy or a fence */
  uint64_t launch;                    /* a kernel's place among all, from 1 */
  struct kpar_timestamp *begin, *end; /* round a kernel's work on the GPU */
  struct kpar_timing *next;           /* in the queue of those that the GPU may not have finished */
};

/* Of the kernel that this thread is running, or null. */
struct kpar_timing *kpar_kernel_timing(void);

/* The callbacks of struct kpar_client. */
void kpar_timing_begin(struct kpar_span *span);
void kpar_timing_end(struct kpar_span *span);
void kpar_timing_begin_device_work(void);
void kpar_timing_end_device_work(void);

/* Waits for the kernels that are still queued, and counts them. */
void kpar_timing_finish(void);

#endif
