/* Times spans: by the clock on the host, and by timestamps in the queue of a GPU. */
#include "profiler/timing.h"

#include "core/backend.h"
#include "profiler/traffic.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More than a driver queues, so the oldest has run when this many wait. */
enum { MAX_QUEUED = 4096 };

static struct kpar_timing *queued, **queue_end = &queued;
static size_t queued_count;

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static void describe_kernel(struct kpar_timing *timing, const struct kpar_launch *launch) {
  static struct kpar_text site;
  static uint64_t launches;
  site.length = 0;
  kpar_text_print(&site, "%s:%u", base_name(launch->kernel->file), launch->kernel->line);
  timing->row = kpar_profile_row(&kpar_profile.kernels, launch->name, site.bytes);
  timing->launch = ++launches;
  timing->event.detail = "site";
  timing->event.text = timing->row->site;
}

static void describe_copy(struct kpar_timing *timing, const struct kpar_copy_event *copy) {
  static const char *const verbs[] = {
      [KPAR_UPLOAD] = "send", [KPAR_DOWNLOAD] = "fetch", [KPAR_WITHIN] = "copy"};
  const char *verb = copy->cause == KPAR_COPY_FILL ? "fill" : verbs[kpar_direction_of(copy)];
  struct kpar_text name = {0};
  kpar_text_print(&name, "%s %s", verb, kpar_label_of(copy));
  timing->event.name = name.bytes;
  timing->event.detail = "bytes";
  timing->event.number = copy->bytes;
}

void kpar_timing_begin(struct kpar_span *span) {
  static const char *const categories[] = {[KPAR_SPAN_KERNEL] = "kernel",
                                           [KPAR_SPAN_COPY] = "copy",
                                           [KPAR_SPAN_FENCE] = "fence",
                                           [KPAR_SPAN_REGION] = "region"};
  struct kpar_timing *timing = span->timing = kpar_zeroed(sizeof *timing);
  timing->event.category = categories[span->kind];
  if (span->name) timing->event.name = kpar_duplicate(span->name);
  if (span->kind == KPAR_SPAN_KERNEL) describe_kernel(timing, span->launch);
  if (span->kind == KPAR_SPAN_COPY) describe_copy(timing, &span->copy);
  if (span->kind == KPAR_SPAN_REGION)
    timing->row = kpar_profile_row(&kpar_profile.regions, span->name, NULL);
  timing->event.start = kpar_profile_now();
}

struct kpar_timing *kpar_kernel_timing(void) {
  const struct kpar_span *kernel = kpar_current_kernel();
  return kernel ? kernel->timing : NULL;
}

void kpar_timing_begin_device_work(void) {
  struct kpar_timing *kernel = kpar_kernel_timing();
  if (!kernel || kernel->begin) return;
  kernel->event.start = kpar_profile_now();
  kernel->begin = kpar_timestamp_record();
}

void kpar_timing_end_device_work(void) {
  struct kpar_timing *kernel = kpar_kernel_timing();
  if (!kernel || !kernel->begin) return;
  if (kernel->end) kpar_timestamp_recycle(kernel->end);
  kernel->end = kpar_timestamp_record();
}

static void account(struct kpar_timing *timing) {
  kpar_trace_span(timing->event);
  if (timing->row) {
    timing->row->calls++;
    timing->row->seconds += timing->event.seconds;
  }
  free((char *)timing->event.name);
  free(timing);
}

/* It starts when it was queued, or as long after the kernel before as the timestamps say. */
static void account_oldest_queued(void) {
  static struct kpar_timestamp *previous_stamp;
  static double previous_end;
  struct kpar_timing *kernel = queued;
  struct kpar_trace_event *event = &kernel->event;
  queued = kernel->next;
  if (!queued) queue_end = &queued;
  queued_count--;
  event->on_gpu = true;
  event->seconds = kpar_timestamp_seconds(kernel->begin, kernel->end);
  if (previous_stamp) {
    double gap = fmax(0, kpar_timestamp_seconds(previous_stamp, kernel->begin));
    event->start = fmax(event->start, previous_end + gap);
    kpar_timestamp_recycle(previous_stamp);
  }
  kpar_timestamp_recycle(kernel->begin);
  previous_stamp = kernel->end;
  previous_end = event->start + event->seconds;
  account(kernel);
}

void kpar_timing_end(struct kpar_span *span) {
  struct kpar_timing *timing = span->timing;
  if (!timing->end) {
    timing->event.seconds = kpar_profile_now() - timing->event.start;
    account(timing);
    return;
  }
  *queue_end = timing;
  queue_end = &timing->next;
  queued_count++;
  while (queued && (queued_count > MAX_QUEUED || kpar_timestamp_reached(queued->end)))
    account_oldest_queued();
}

void kpar_timing_finish(void) {
  while (queued) account_oldest_queued();
}
