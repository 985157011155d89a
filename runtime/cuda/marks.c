/* Moments in the GPU's queue, for the profiler and the tuner. Once the GPU is closed, as after a
 * fault, or has been reset, a mark counts as reached. */
#include "cuda/gpu.h"
#include "support/list.h"

#include <pthread.h>

struct kpar_mark {
  cu_event event;
  unsigned resets;
  struct kpar_mark *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct kpar_mark *spare;

static bool is_alive(const struct kpar_mark *mark) {
  kpar_gpu_notice_reset();
  return kpar_gpu_is_open() && mark->resets == kpar_gpu.resets;
}

struct kpar_mark *kpar_gpu_record_mark(void) {
  if (!kpar_gpu_is_open()) return NULL;
  KPAR_GPU_ENTER();
  pthread_mutex_lock(&lock);
  struct kpar_mark *mark = spare;
  if (mark) spare = mark->next;
  pthread_mutex_unlock(&lock);
  if (!mark) mark = kpar_zeroed(sizeof *mark);
  if (!mark->event || !is_alive(mark))
    kpar_gpu_check(kpar_cu.event_create(&mark->event, 0), "creating an event");
  mark->resets = kpar_gpu.resets;
  kpar_gpu_check(kpar_cu.event_record(mark->event, kpar_gpu.stream), "recording an event");
  return mark;
}

bool kpar_gpu_mark_reached(struct kpar_mark *mark) {
  if (!is_alive(mark)) return true;
  KPAR_GPU_ENTER();
  cu_result result = kpar_cu.event_query(mark->event);
  if (result != CU_NOT_READY) kpar_gpu_check(result, "polling an event");
  return result == CU_OK;
}

double kpar_gpu_mark_seconds(struct kpar_mark *from, struct kpar_mark *to) {
  if (!is_alive(from) || !is_alive(to)) return 0;
  KPAR_GPU_ENTER();
  float milliseconds = 0;
  cu_result result = kpar_cu.event_wait(from->event);
  if (!result) result = kpar_cu.event_wait(to->event);
  if (!result) result = kpar_cu.event_elapsed(&milliseconds, from->event, to->event);
  kpar_gpu_check(result, "timing the GPU");
  return milliseconds / 1e3;
}

void kpar_gpu_recycle_mark(struct kpar_mark *mark) {
  pthread_mutex_lock(&lock);
  mark->next = spare;
  spare = mark;
  pthread_mutex_unlock(&lock);
}
