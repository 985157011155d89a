/* What the profiler gathers. */
#ifndef KPAR_PROFILER_PROFILE_H
#define KPAR_PROFILER_PROFILE_H

#include "support/dictionary.h"
#include "support/ranges.h"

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

/* The automatic transfers of one variable of one file. */
struct kpar_variable_row {
  char *name;
  struct kpar_dictionary by_site; /* of uint64_t: the launches of each kernel that needed it */
  const char *site;               /* of the kernel with the most of those */
  uint64_t site_launches;
  uint64_t launches;
  uint64_t last_launch;
  uint64_t bytes[KPAR_DIRECTIONS];
};

/* An instruction of the program's that has made guarded pages come back. */
struct kpar_place_row {
  uintptr_t instruction;
  struct kpar_traffic fetched;
};

struct kpar_space_row {
  uint64_t live, peak;
};

struct kpar_profile {
  double start;                     /* by kpar_tools_seconds */
  struct kpar_dictionary kernels;   /* of kpar_timed_row */
  struct kpar_dictionary regions;   /* likewise, sections too */
  struct kpar_dictionary variables; /* of kpar_variable_row */
  struct kpar_dictionary spaces;    /* of kpar_space_row, by name */
  KPAR_LIST(struct kpar_place_row) places;
  struct kpar_traffic traffic[KPAR_DIRECTIONS];
};

extern struct kpar_profile kpar_profile;

/* Seconds since the start. */
double kpar_profile_now(void);

/* Adds the row if it is new. `site` may be null. */
struct kpar_timed_row *kpar_profile_row(struct kpar_dictionary *rows, const char *name,
                                        const char *site);

#endif
