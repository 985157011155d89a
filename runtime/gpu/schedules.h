/* The cost model: which of a kernel's schedules suits a launch. */
#ifndef KPAR_GPU_SCHEDULES_H
#define KPAR_GPU_SCHEDULES_H

#include "core/device.h"

/* What is known of the memory that a launch writes. Each includes the one before. */
enum kpar_apartness {
  KPAR_MAY_OVERLAP,
  KPAR_ROOTS_APART, /* no other argument or global reaches it */
  KPAR_ROWS_APART   /* nor does any other pointer that the same one leads to */
};

struct kpar_data_facts {
  enum kpar_apartness apartness;
  size_t bytes; /* that the launch can reach, at most; known only if the roots are apart */
};

/* Whether it is worth finding that out. */
bool kpar_wants_rows_apart(const struct kpar_launch *launch);

/* Null if the kernel is best run as it was written. */
const struct kpar_schedule *kpar_choose_schedule(const struct kpar_launch *launch,
                                                 struct kpar_data_facts data,
                                                 const struct kpar_limits *limits);

/* The grid of a watched launch; false if that has only the kernel's own loops. */
bool kpar_watched_schedule(const struct kpar_launch *launch, struct kpar_data_facts data,
                           struct kpar_schedule *watched);

#endif
