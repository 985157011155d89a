/* What the profiler gathers, and its two outputs. */
#ifndef KPAR_TOOLS_PROFILE_H
#define KPAR_TOOLS_PROFILE_H

#include "support/ranges.h"
#include "tools/dictionary.h"

#include <stdbool.h>

/* A kernel, a region or a section. Its texts are copies, since a library may be unloaded. */
struct kpar_timed_row {
  char *name;
  char *site; /* "file.c:line"; null unless a kernel */
  uint64_t calls;
  double seconds;
};

enum kpar_direction { KPAR_UPLOAD, KPAR_DOWNLOAD, KPAR_WITHIN, KPAR_DIRECTIONS };

struct kpar_traffic {
  uint64_t copies, bytes;
};

enum { KPAR_PLACES_KEPT = 4 };

/* The automatic transfers of one variable of one file. */
struct kpar_variable_row {
  char *name;
  char *file;
  const char *site; /* of the first kernel that needed it */
  uint64_t launches;
  uint64_t last_launch;
  uint64_t bytes[KPAR_DIRECTIONS];
  struct kpar_extent sent[KPAR_PLACES_KEPT]; /* the latest different places on the host */
  unsigned sent_count;
  bool changed; /* one of those has been fetched, under any name */
};

struct kpar_space_row {
  uint64_t live, peak;
};

struct kpar_profile {
  double seconds;                   /* from start to end */
  struct kpar_dictionary kernels;   /* of kpar_timed_row */
  struct kpar_dictionary regions;   /* likewise, sections too */
  struct kpar_dictionary variables; /* of kpar_variable_row */
  struct kpar_dictionary spaces;    /* of kpar_space_row, by name */
  struct kpar_traffic traffic[KPAR_DIRECTIONS];
};

/* To stderr, in one write, so that the tables of several ranks do not mix. */
void kpar_profile_print(const struct kpar_profile *profile);

/* The trace is written as the run goes, and these do nothing unless it is open. Times are seconds
 * since the start. */

struct kpar_trace_event {
  const char *category;
  const char *name;
  double start;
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
