/* Starting and finalizing the runtime. */
#include "life.h"

#include "backend.h"
#include "error.h"
#include "memory/allocations.h"
#include "memory/heap.h"
#include "memory/lock.h"
#include "memory/relocation.h"
#include "settings.h"
#include "support/bytes.h"
#include "tools/hooks.h"

#include <kpar.h>
#include <pthread.h>
#include <stdlib.h>

_Atomic enum kpar_phase kpar_phase;
bool kpar_checking;
bool kpar_separate_memory;
bool kpar_gpu_left_behind;

static pthread_mutex_t phase_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool changing_phase;
static atomic_bool has_device_code, exiting;

/* Blocks must be learned before the runtime starts, so this errs on the side of learning them. */
static void track_heap_if_needed(void) {
  if (kpar_setting_check() || kpar_gpu_possible()) kpar_heap_track(true);
}

void kpar_expect_device_code(void) {
  has_device_code = true;
  if (kpar_phase == KPAR_UNSTARTED) track_heap_if_needed();
}

bool kpar_has_device_code(void) { return has_device_code; }

__attribute__((constructor)) static void at_load(void) { track_heap_if_needed(); }

static void begin_change(void) {
  pthread_mutex_lock(&phase_lock);
  changing_phase = true;
}

static void end_change(void) {
  changing_phase = false;
  pthread_mutex_unlock(&phase_lock);
}

static void finalize(enum kpar_phase next, const char *why) {
  if (changing_phase) return;
  begin_change();
  if (kpar_phase == KPAR_RUNNING) {
    kpar_phase = KPAR_CHANGING;
    kpar_backend->fence();
    kpar_tools_finalize();
    if (kpar_backend->close) kpar_backend->close(why);
  }
  if (kpar_phase != KPAR_FINALIZED) kpar_phase = next;
  end_change();
}

void kpar_finalize(void) { finalize(KPAR_FINALIZED, "after kpar_finalize"); }

static void at_exit(void) {
  exiting = true;
  finalize(KPAR_EXITING, "in an exit handler that was registered before kpar started");
}

static _Thread_local bool fork_has_lock, child_takes_to_host;

static void before_fork(void) {
  bool inside = kpar_memory_held();
  if (!inside) kpar_memory_lock((struct kpar_task){.call = "fork"});
  child_takes_to_host =
      !inside && kpar_on_gpu() && kpar_phase == KPAR_RUNNING && !kpar_setting("KPAR_BACKEND");
  if (child_takes_to_host) kpar_relocation_before_fork();
  kpar_allocations_freeze(true);
  fork_has_lock = !inside;
}

static void after_fork(bool child) {
  kpar_allocations_freeze(false);
  if (child_takes_to_host) kpar_relocation_after_fork(child);
  if (fork_has_lock) kpar_memory_unlock();
}

static void in_parent(void) { after_fork(false); }

static void in_child(void) {
  after_fork(true);
  kpar_tools_forget();
  if (kpar_backend->close)
    kpar_backend->close("in the child of a fork, once the parent has used it; fork before the "
                        "first kernel, or call exec");
  if (!child_takes_to_host) return;
  kpar_backend = &kpar_openmp_backend;
  kpar_gpu_left_behind = true;
}

static void start(int *argc, char **argv) {
  kpar_phase = KPAR_CHANGING;
  kpar_raw_copy_start();
  kpar_checking = kpar_setting_check();
  kpar_backend = kpar_choose_backend();
  if (kpar_backend != &kpar_serial_backend) kpar_check_openmp();
  kpar_separate_memory = kpar_checking || kpar_on_gpu();
  kpar_heap_track(kpar_separate_memory);
  pthread_atfork(before_fork, in_parent, in_child);
  kpar_tools_start(argc, argv);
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

bool kpar_finalized(void) { return kpar_phase == KPAR_FINALIZED; }

bool kpar_exiting(void) { return exiting; }
