/* Moments in the GPU's queue, for the profiler and the tuner. Once the GPU is closed, as after a
 * fault, or has been reset, a stamp counts as reached. */
#include "gpu/timestamps.h"

#include "gpu/faults.h"
#include "support/allocate.h"

#include <pthread.h>

struct kpar_timestamp {
  void *event;
  unsigned resets;
  struct kpar_timestamp *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct kpar_timestamp *spare;

static bool is_alive(const struct kpar_timestamp *stamp) {
  kpar_gpu_notice_reset();
  return kpar_gpu_is_open() && stamp->resets == kpar_gpu.resets;
}

struct kpar_timestamp *kpar_gpu_timestamp_record(void) {
  if (!kpar_gpu_is_open()) return NULL;
  KPAR_GPU_ENTER();
  pthread_mutex_lock(&lock);
  struct kpar_timestamp *stamp = spare;
  if (stamp) spare = stamp->next;
  pthread_mutex_unlock(&lock);
  if (!stamp) stamp = kpar_zeroed(sizeof *stamp);
  if (!stamp->event || !is_alive(stamp))
    kpar_gpu_check(kpar_gpu.driver->event_create(true, &stamp->event), "creating an event");
  stamp->resets = kpar_gpu.resets;
  kpar_gpu_check(kpar_gpu.driver->event_record(stamp->event), "recording an event");
  return stamp;
}

bool kpar_gpu_timestamp_reached(struct kpar_timestamp *stamp) {
  if (!is_alive(stamp)) return true;
  KPAR_GPU_ENTER();
  kpar_status status = kpar_gpu.driver->event_query(stamp->event);
  if (status != kpar_gpu.driver->not_ready) kpar_gpu_check(status, "polling an event");
  return !status;
}

double kpar_gpu_timestamp_seconds(struct kpar_timestamp *from, struct kpar_timestamp *to) {
  if (!is_alive(from) || !is_alive(to)) return 0;
  KPAR_GPU_ENTER();
  double seconds = 0;
  kpar_status status = kpar_gpu.driver->event_wait(from->event);
  if (!status) status = kpar_gpu.driver->event_wait(to->event);
  if (!status) status = kpar_gpu.driver->event_seconds(from->event, to->event, &seconds);
  kpar_gpu_check(status, "timing the GPU");
  return seconds;
}

void kpar_gpu_timestamp_recycle(struct kpar_timestamp *stamp) {
  pthread_mutex_lock(&lock);
  stamp->next = spare;
  spare = stamp;
  pthread_mutex_unlock(&lock);
}
