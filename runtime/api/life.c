/* Starting and finalizing the runtime. */
#include "api/life.h"

#include "api/backends.h"
#include "api/fork.h"
#include "coherence/residence.h"
#include "core/busy.h"
#include "core/settings.h"
#include "gpu/session.h"
#include "objects/heap.h"
#include "openmp/backend.h"
#include "profiler/profiler.h"
#include "support/bytes.h"
#include "support/error.h"
#include "tuner/tuner.h"

#include <kpar.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static pthread_mutex_t phase_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool changing_phase;

/* A process may inherit a mask that blocks the faults. */
static void track_heap(void) {
  kpar_residence_prepare();
  kpar_heap_track();
  if (kpar_wrapping || !kpar_heap_interposed()) return;
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
  kpar_prepare_loans_for_fork();
  kpar_wrapping = true;
}

void kpar_track_heap_if_needed(void) {
  if (kpar_phase == KPAR_UNSTARTED && (kpar_setting_check() || kpar_gpu_possible())) track_heap();
}

__attribute__((constructor)) static void at_load(void) { kpar_track_heap_if_needed(); }

static void begin_change(void) {
  kpar_defer_cancellation();
  pthread_mutex_lock(&phase_lock);
  changing_phase = true;
}

static void end_change(void) {
  changing_phase = false;
  pthread_mutex_unlock(&phase_lock);
  kpar_allow_cancellation();
}

static void finalize(enum kpar_phase next, const char *why) {
  if (changing_phase) return;
  begin_change();
  if (kpar_phase == KPAR_RUNNING) {
    kpar_phase = KPAR_CHANGING;
    kpar_backend->fence();
    if (!kpar_gpu_is_closed()) kpar_residence_stop(NULL), kpar_residence_withdraw();
    kpar_tools_finalize();
    kpar_gpu_close(why);
  }
  if (kpar_phase != KPAR_FINALIZED) kpar_phase = next;
  end_change();
}

void kpar_finalize(void) { finalize(KPAR_FINALIZED, "after kpar_finalize"); }

static void at_exit(void) {
  kpar_note_exit();
  finalize(KPAR_EXITING, "in an exit handler that was registered before kpar started");
}

static void start(int *argc, char **argv) {
  kpar_phase = KPAR_CHANGING;
  kpar_raw_copy_start();
  kpar_checking = kpar_setting_check();
  kpar_busy_begin();
  kpar_backend = kpar_choose_backend();
  kpar_busy_end();
  if (kpar_backend != &kpar_serial_backend) kpar_check_openmp();
  kpar_separate_memory = kpar_checking || kpar_on_gpu();
  if (kpar_separate_memory) {
    track_heap();
  } else {
    kpar_wrapping = false;
    kpar_heap_stop();
  }
  kpar_prepare_for_fork();
  kpar_tools_start(argc, argv, kpar_tuner_connect, kpar_profiler_connect);
  /* Last, so that it runs before the exit handlers of the driver and the tools. */
  atexit(at_exit);
  kpar_phase = KPAR_RUNNING;
}

static void start_once(const char *caller, int *argc, char **argv) {
  if (changing_phase) return;
  begin_change();
  if (kpar_phase == KPAR_UNSTARTED) start(argc, argv);
  end_change();
  if (kpar_finalized()) kpar_fail("%s comes after kpar_finalize", caller);
}

void kpar_start(const char *caller) {
  if (kpar_phase != KPAR_RUNNING) start_once(caller, NULL, NULL);
}

/* A run without its tool still has the right results, so that is only a warning. */
static void refuse_late_arguments(int *argc, char **argv) {
  const char *cause = "the runtime has started; call kpar_initialize before any kernel or other "
                      "kpar call";
  const char *argument = kpar_argument_take(argc, argv, "--kpar-");
  if (argument) kpar_fail("--kpar-%s comes too late: %s", argument, cause);
  while ((argument = kpar_argument_take(argc, argv, "--kokkos-tools-")))
    kpar_warn("--kokkos-tools-%s is ignored: %s", argument, cause);
}

void kpar_initialize(int *argc, char **argv) {
  if (kpar_phase == KPAR_RUNNING) refuse_late_arguments(argc, argv);
  for (const char *argument; (argument = kpar_argument_take(argc, argv, "--kpar-"));)
    kpar_setting_from_argument(argument);
  start_once("kpar_initialize", argc, argv);
}

const char *kpar_backend_name(void) {
  if (!kpar_finalized()) kpar_ensure_started("kpar_backend_name");
  return kpar_backend->name;
}
