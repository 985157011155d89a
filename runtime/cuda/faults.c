/* Turns a failed driver call into an error. A kernel's fault shows only at some later call, so the
 * kernels that have not been waited for are remembered as suspects. */
#include "cuda/gpu.h"
#include "cuda/reports.h"
#include "error.h"
#include "memory/frame.h"
#include "memory/lock.h"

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
  struct kpar_stray strays[KPAR_MAX_STRAYS];
  unsigned stray_count;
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

void kpar_suspect_add(const struct kpar_launch *launch) {
  pthread_mutex_lock(&lock);
  struct suspect *suspect = suspects;
  for (int i = 0; i < MAX_SUSPECTS && suspect->kernel != launch->kernel; i++)
    if (suspects[i].kernel == launch->kernel || suspects[i].launch < suspect->launch)
      suspect = &suspects[i];
  if (suspect->kernel != launch->kernel) forgotten = suspect->launch;
  if (kpar_frame.stray_count || suspect->kernel != launch->kernel || suspect->launch <= cleared) {
    suspect->stray_count = kpar_frame.stray_count;
    memcpy(suspect->strays, kpar_frame.strays, sizeof suspect->strays);
  }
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
  for (unsigned i = 0; i < suspect->stray_count; i++) {
    const struct kpar_stray *stray = &suspect->strays[i];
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
    if (!open[0]->stray_count && bad_address) say("; %s", ADDRESS_ADVICE);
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
static void report_fault(cu_result fault) {
  static atomic_flag claimed = ATOMIC_FLAG_INIT;
  static _Thread_local bool speaking;
  if (speaking) return;
  while (atomic_flag_test_and_set(&claimed)) pause();
  speaking = true;
  if (!kpar_reports_print()) kpar_warn("some output of the kernel did not fit, and is lost");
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
    told = say_fault(problem ? problem : kpar_driver_explain(fault, cause, sizeof cause),
                     !problem && fault == CU_ILLEGAL_ADDRESS);
  }
  pthread_mutex_unlock(&lock);
  if (told) kpar_fail("%s", message);
}

void kpar_gpu_fail(cu_result result, const char *doing) {
  char cause[256];
  cu_result state = kpar_cu.stream_query(kpar_gpu.stream);
  if (state != CU_OK && state != CU_NOT_READY) report_fault(state);
  kpar_task_fail("%s failed: %s", doing, kpar_driver_explain(result, cause, sizeof cause));
}
