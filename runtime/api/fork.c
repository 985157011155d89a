/* What the runtime does round a fork.
 *
 * A child cannot use its parent's GPU. So the parent first fetches what only the device has, and
 * the child goes on with the OpenMP backend. If the user has asked for the GPU, the child gets an
 * error instead, when it needs it. */
#include "api/fork.h"

#include "coherence/exports.h"
#include "coherence/loans.h"
#include "coherence/residence.h"
#include "core/lock.h"
#include "core/settings.h"
#include "core/state.h"
#include "gpu/session.h"
#include "objects/allocations.h"
#include "openmp/backend.h"
#include "tools/clients.h"

#include <pthread.h>

static _Thread_local bool fork_has_lock, child_takes_to_host;

static void before_fork(void) {
  fork_has_lock = kpar_memory_lock_unless_held("fork");
  child_takes_to_host =
      fork_has_lock && kpar_on_gpu() && kpar_phase == KPAR_RUNNING && !kpar_setting("KPAR_BACKEND");
  if (!kpar_gpu_is_closed()) kpar_exports_settle(), kpar_pages_open(KPAR_EVERYWHERE, KPAR_TO_READ);
  kpar_allocations_freeze(true);
}

static void after_fork(void) {
  kpar_allocations_freeze(false);
  if (fork_has_lock) kpar_memory_unlock();
}

static void in_child(void) {
  kpar_tools_forget();
  kpar_gpu_close("in the child of a fork, once the parent has used it; fork before the "
                 "first kernel, or call exec");
  kpar_exports_end(KPAR_EVERYWHERE);
  kpar_residence_stop(NULL);
  after_fork();
  if (!child_takes_to_host) return;
  kpar_backend = &kpar_openmp_backend;
  kpar_gpu_left_behind = true;
}

void kpar_prepare_for_fork(void) { pthread_atfork(before_fork, after_fork, in_child); }

void kpar_prepare_loans_for_fork(void) {
  pthread_atfork(kpar_loans_lock, kpar_loans_unlock, kpar_loans_unlock);
}
