/* Counts the bytes that move, by direction and by the variable that needed them. */
#ifndef KPAR_PROFILER_TRAFFIC_H
#define KPAR_PROFILER_TRAFFIC_H

#include "profiler/profile.h"
#include "tools/spans.h"

static inline enum kpar_direction kpar_direction_of(const struct kpar_copy_event *copy) {
  bool to_gpu = copy->to.space == KPAR_DEVICE, from_gpu = copy->from.space == KPAR_DEVICE;
  if (to_gpu == from_gpu) return KPAR_WITHIN;
  return to_gpu ? KPAR_UPLOAD : KPAR_DOWNLOAD;
}

static inline const char *kpar_label_of(const struct kpar_copy_event *copy) {
  return *copy->to.label ? copy->to.label : copy->from.label;
}

void kpar_traffic_count(const struct kpar_copy_event *copy);

#endif
