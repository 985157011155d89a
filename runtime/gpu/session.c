/* Chooses and opens the GPU, and shares it with the program's own use of the driver.
 *
 * The program may have made a context of its own current, which is put back after each call. If it
 * has none, kpar's stays current, so that the program's libraries follow kpar's choice of device.
 * It may also reset the device, which destroys all that kpar had there. */
#include "gpu/session.h"

#include "coherence/residence.h"
#include "core/lock.h"
#include "core/settings.h"
#include "gpu/runs.h"
#include "objects/modules.h"
#include "support/error.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

struct kpar_gpu kpar_gpu;
_Thread_local unsigned long kpar_gpu_finished;

static const char *_Atomic closed;
static atomic_bool faulted;
static _Thread_local bool faulted_here;

static atomic_bool has_context; /* not from a reset until the GPU is next needed */
static pthread_mutex_t reopen_lock = PTHREAD_MUTEX_INITIALIZER;

bool kpar_gpu_is_open(void) { return !closed && has_context; }
bool kpar_gpu_is_closed(void) { return closed; }

void kpar_gpu_close(const char *why) { closed = why; }

void kpar_gpu_lose(void) {
  faulted = faulted_here = true;
  kpar_gpu_close("after a kernel has stopped the program");
}

/* Another thread must not go on as if its kernels had run, nor hide the fault with an error. */
void kpar_gpu_yield_to_fault(void) {
  while (faulted && !faulted_here) pause();
}

/* If it fails, the kernels that need the heap find out. */
void kpar_gpu_reserve_heap_early(void) {
  size_t current;
  if (kpar_module_flags() & KPAR_USES_HEAP && !kpar_gpu.driver->limit(KPAR_DEVICE_HEAP, &current) &&
      current < KPAR_HEAP_BYTES)
    kpar_gpu.driver->set_limit(KPAR_DEVICE_HEAP, KPAR_HEAP_BYTES);
}

/* The driver starts threads, which must take none of the program's signals. */
static sigset_t block_signals(void) {
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  return old;
}

static kpar_status open_device(void) {
  sigset_t mask = block_signals();
  kpar_status status = kpar_gpu.driver->open(kpar_gpu.ordinal, &kpar_gpu.info);
  if (!status) kpar_gpu_reserve_heap_early();
  has_context = !status;
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  return status;
}

static int program_choice(void) {
  return kpar_setting("KPAR_DEVICE") ? -1 : kpar_gpu.driver->chosen();
}

static unsigned choose_ordinal(int count) {
  int rank = kpar_mpi_local_rank(), choice = program_choice();
  if (choice >= 0) return (unsigned)choice;
  long chosen = kpar_setting_number("KPAR_DEVICE", rank < 0 ? 0 : rank % count);
  if (chosen >= count)
    kpar_fail("KPAR_DEVICE is %ld, but the GPUs are numbered from 0 to %d", chosen, count - 1);
  return (unsigned)chosen;
}

bool kpar_gpu_open(const struct kpar_device *driver, char *why, size_t size) {
  kpar_gpu.driver = kpar_runs_watch(driver);
  sigset_t mask = block_signals();
  int count = driver->start(why, size);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  if (!count) return false;
  kpar_gpu.ordinal = choose_ordinal(count);
  kpar_busy_begin();
  kpar_defer_cancellation();
  void *outer_context = driver->foreign_context();
  kpar_status status = open_device();
  kpar_gpu_leave(&outer_context);
  char text[256];
  if (status)
    snprintf(why, size, "GPU %u cannot be opened: %s", kpar_gpu.ordinal,
             driver->explain(status, text, sizeof text));
  return !status;
}

static bool was_reset(void) { return kpar_gpu_is_open() && kpar_gpu.driver->was_reset(); }

/* The other files of gpu/ compare `resets` when they next use what they have made. */
void kpar_gpu_notice_reset(void) {
  if (!was_reset()) return;
  bool locked = kpar_memory_lock_unless_held("a reset of the GPU");
  if (was_reset()) { /* unless another thread came first */
    has_context = false;
    kpar_gpu.resets++;
    kpar_gpu.in_use = false;
    kpar_residence_after_reset();
  }
  if (locked) kpar_memory_unlock();
}

/* Until kpar has put something on its GPU, it still follows the program to another. */
__attribute__((noinline)) static void *enter_slowly(void) {
  const struct kpar_device *driver = kpar_gpu.driver;
  void *outer_context = driver->foreign_context();
  kpar_gpu_notice_reset();
  pthread_mutex_lock(&reopen_lock);
  int choice = kpar_gpu.in_use ? -1 : program_choice();
  bool moves = choice >= 0 && (unsigned)choice != kpar_gpu.ordinal;
  if (moves) kpar_gpu.ordinal = (unsigned)choice;
  kpar_status status = moves || !has_context ? open_device() : driver->select(NULL);
  pthread_mutex_unlock(&reopen_lock);
  char cause[256];
  if (status)
    kpar_task_fail("selecting the GPU failed: %s", driver->explain(status, cause, sizeof cause));
  return outer_context;
}

void *kpar_gpu_enter(void) {
  const char *why = closed;
  kpar_gpu_finished = 0;
  kpar_gpu_yield_to_fault();
  if (why) kpar_task_fail("the GPU cannot be used %s", why);
  kpar_busy_begin();
  kpar_defer_cancellation();
  return kpar_gpu.driver->is_current() ? NULL : enter_slowly();
}
