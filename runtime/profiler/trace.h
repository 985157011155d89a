/* The Chrome trace. It is written as the run goes, and these calls do nothing unless it is open. */
#ifndef KPAR_PROFILER_TRACE_H
#define KPAR_PROFILER_TRACE_H

#include <stdbool.h>
#include <stdint.h>

struct kpar_trace_event {
  const char *category;
  const char *name;
  double start; /* seconds since the profile began */
  double seconds;
  bool on_gpu;        /* else on the calling thread's track */
  const char *detail; /* the name of its one argument, or null */
  const char *text;   /* that argument; if null, it is `number` */
  uint64_t number;
};

/* A rank of MPI puts its number before the ".json". Failure is fatal. */
void kpar_trace_open(const char *path);
void kpar_trace_span(struct kpar_trace_event event);
void kpar_trace_instant(struct kpar_trace_event event);
void kpar_trace_counter(struct kpar_trace_event event);

/* For a span that need not nest in the others of its thread. */
void kpar_trace_free_span(struct kpar_trace_event event);
void kpar_trace_close(void);

#endif
