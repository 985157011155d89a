/* Waits for the GPU, and turns a failed driver call into an error. A kernel's fault shows only at
 * some later call, so the kernels that have not been waited for are remembered as suspects. */
#include "gpu/faults.h"

#include "core/lock.h"
#include "gpu/reports.h"
#include "support/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SUSPECTS = 16 };

/* What it points to stays loaded, since unloading waits. */
struct suspect {
  const struct kpar_kernel *kernel;
  unsigned long launch; /* the number of its latest */
  char name[128];
  struct kpar_strays strays;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct suspect suspects[MAX_SUSPECTS];
static unsigned long forgotten; /* the latest launch that made way for another */
static atomic_ulong launched, cleared;

unsigned long kpar_suspects_now(void) { return launched; }

void kpar_suspects_clear(unsigned long until) {
  unsigned long known = cleared;
  while (known < until && !atomic_compare_exchange_weak(&cleared, &known, until)) continue;
}

void kpar_suspect_add(const struct kpar_launch *launch, const struct kpar_strays *strays) {
  static unsigned resets;
  pthread_mutex_lock(&lock);
  if (resets != kpar_gpu.resets) kpar_suspects_clear(launched);
  resets = kpar_gpu.resets;
  struct suspect *suspect = suspects;
  for (int i = 0; i < MAX_SUSPECTS && suspect->kernel != launch->kernel; i++)
    if (suspects[i].kernel == launch->kernel || suspects[i].launch < suspect->launch)
      suspect = &suspects[i];
  if (suspect->kernel != launch->kernel) forgotten = suspect->launch;
  if (strays->count || suspect->kernel != launch->kernel || suspect->launch <= cleared)
    suspect->strays = *strays;
  suspect->kernel = launch->kernel;
  size_t length = strnlen(launch->name, sizeof suspect->name - 1);
  memcpy(suspect->name, launch->name, length);
  suspect->name[length] = '\0';
  suspect->launch = ++launched;
  pthread_mutex_unlock(&lock);
}

static char message[3072];

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
  size_t length = strlen(message);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message + length, sizeof message - length, format, arguments);
  va_end(arguments);
}

static void say_kernel(const struct kpar_kernel *kernel) {
  const char *name = kernel->name;
  for (int i = 0; i < MAX_SUSPECTS; i++)
    if (suspects[i].kernel == kernel) name = suspects[i].name;
  say("%s:%u: kernel %s", kernel->file, kernel->line, name);
}

static void say_strays(const struct suspect *suspect) {
  for (unsigned i = 0; i < suspect->strays.count; i++) {
    const struct kpar_stray *stray = &suspect->strays.items[i];
    if (stray->value)
      say("; '%s' (%p) points to no memory that kpar knows, and was passed unchanged", stray->text,
          kpar_pointer(stray->value));
    else
      say("; '%s' is null", stray->text);
  }
}

static const char ADDRESS_ADVICE[] = "look for a subscript out of range (-fsanitize=address with "
                                     "KPAR_BACKEND=serial finds it), or a "
                                     "pointer more than one element outside its array";

/* Returns false if there is no suspect. */
static bool say_fault(const char *cause, bool bad_address) {
  const struct suspect *open[MAX_SUSPECTS];
  int count = 0;
  for (int i = 0; i < MAX_SUSPECTS; i++)
    if (suspects[i].launch > cleared) open[count++] = &suspects[i];
  if (count == 1) {
    say_kernel(open[0]->kernel);
    say(": %s", cause);
    say_strays(open[0]);
    if (!open[0]->strays.count && bad_address) say("; %s", ADDRESS_ADVICE);
  } else if (count) {
    say("%s in one of these kernels%s; KPAR_CHECK=1 tells which:", cause,
        forgotten > cleared ? ", or an earlier one" : "");
    for (int i = 0; i < count; i++) {
      say("\n  ");
      say_kernel(open[i]->kernel);
      say_strays(open[i]);
    }
  }
  return count > 0;
}

/* The context is lost, and every thread will find out: the first one speaks for all. */
static void report_fault(kpar_status fault) {
  static atomic_flag claimed = ATOMIC_FLAG_INIT;
  static _Thread_local bool speaking;
  if (speaking) return;
  while (atomic_flag_test_and_set(&claimed)) pause();
  speaking = true;
  if (kpar_reports_print(kpar_reports_take())) kpar_warn("some output of the kernel is lost");
  kpar_gpu_lose();
  const void *kernel = NULL;
  const char *problem = kpar_reports_obey(&kernel);
  pthread_mutex_lock(&lock);
  bool told = true;
  if (problem && kernel) {
    say_kernel(kernel);
    say(": %s", problem);
  } else {
    char cause[256];
    told = say_fault(problem ? problem : kpar_gpu.driver->explain(fault, cause, sizeof cause),
                     !problem && fault == kpar_gpu.driver->illegal_address);
  }
  pthread_mutex_unlock(&lock);
  if (told) kpar_fail("%s", message);
}

void kpar_gpu_fail(kpar_status status, const char *doing) {
  const struct kpar_device *driver = kpar_gpu.driver;
  char cause[256];
  kpar_status state = driver->query();
  if (state && state != driver->not_ready) report_fault(state);
  kpar_task_fail("%s failed: %s", doing, driver->explain(status, cause, sizeof cause));
}

void *kpar_gpu_stream(void) {
  KPAR_GPU_ENTER();
  kpar_gpu.stream_is_known = kpar_gpu.in_use = true;
  return kpar_gpu.info.stream;
}

void kpar_gpu_wait(void) {
  kpar_gpu_yield_to_fault();
  /* The driver learns of a kernel's end some microseconds after its result has arrived. */
  if (kpar_gpu_finished && kpar_gpu_finished == kpar_gpu.launches && !kpar_gpu.stream_is_known)
    return;
  kpar_gpu_notice_reset();
  if (!kpar_gpu_is_open()) return;
  KPAR_GPU_ENTER();
  unsigned long until = kpar_suspects_now();
  kpar_gpu_check(kpar_gpu.driver->wait(), "waiting for the GPU");
  kpar_suspects_clear(until);
}
