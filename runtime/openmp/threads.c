/* Makes OpenMP's threads run a loop as the thread that launched it would.
 *
 * Under plain cc the loop runs on the caller: in its floating-point mode, on its stack, and with no
 * other thread to take a signal. The workers may also serve the program's own OpenMP loops, so each
 * gets its floating-point state back afterwards. */
#include "openmp/threads.h"

#include "support/floats.h"
#include "support/stack.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Stacks. */

enum { MOST_STACK = 256 << 20 };

/* Stacks take address space at once, and may have a quarter of it if that is limited. */
static size_t affordable(size_t bytes) {
  struct rlimit space;
  if (!getrlimit(RLIMIT_AS, &space) && space.rlim_cur != RLIM_INFINITY)
    bytes = kpar_min(bytes, space.rlim_cur / 4 / (size_t)sysconf(_SC_NPROCESSORS_ONLN));
  return kpar_round_up(kpar_min(bytes, MOST_STACK), (size_t)getpagesize());
}

static bool stack_size_is_set(void) {
  return getenv("OMP_STACKSIZE") || getenv("GOMP_STACKSIZE") || getenv("KMP_STACKSIZE");
}

/* GCC's OpenMP creates threads with the C library's default size. */
static void raise_default_stack(size_t bytes) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_attr_t attributes;
  size_t current;
  pthread_mutex_lock(&lock);
  if (!pthread_getattr_default_np(&attributes)) {
    if (!pthread_attr_getstacksize(&attributes, &current) && current < bytes &&
        !pthread_attr_setstacksize(&attributes, bytes))
      pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
  }
  pthread_mutex_unlock(&lock);
}

/* Clang's has a size of its own, which can be changed until its first parallel region. */
static void raise_libomp_stack(size_t bytes) {
  size_t (*get)(void);
  void (*set)(size_t);
  *(void **)&get = dlsym(RTLD_DEFAULT, "kmp_get_stacksize_s");
  *(void **)&set = dlsym(RTLD_DEFAULT, "kmp_set_stacksize_s");
  if (get && set && get() < bytes) set(bytes);
}

__attribute__((cold, noinline)) static void match_caller_stack(void) {
  if (stack_size_is_set()) return;
  size_t bytes = affordable(kpar_length(kpar_thread_stack()));
  raise_default_stack(bytes);
  raise_libomp_stack(bytes);
}

/* Fork. GCC's OpenMP would wait for ever for the workers that the parent had. It does not tell
 * whether there were any, so any thread of the parent's counts. */

extern char __libc_single_threaded __attribute__((weak)); /* NOLINT: glibc's, from 2.32 on */
static bool parent_had_threads, workers_lost;

static void before_fork(void) {
  parent_had_threads = !&__libc_single_threaded || !__libc_single_threaded;
}

static void in_child(void) { workers_lost |= parent_had_threads; }

/* The program's own OpenMP loops may create the workers, or fork, before any kernel runs. */
__attribute__((constructor)) static void prepare_threads(void) {
  pthread_atfork(before_fork, NULL, in_child);
  struct rlimit stack;
  if (!getrlimit(RLIMIT_STACK, &stack) && stack.rlim_cur == RLIM_INFINITY && !stack_size_is_set())
    raise_default_stack(affordable(MOST_STACK));
}

/* The loop. */

static _Thread_local struct {
  bool has_launched, is_quiet;
  union kpar_brief brief;         /* of the caller that it works for */
  femode_t mode;                  /* if its controls are not the caller's */
  struct kpar_float_state floats; /* with the flags that the caller does not have */
  int error, *error_place;        /* its own errno */
} own;

static _Thread_local struct kpar_caller as_caller;

/* Such a handler may leave by siglongjmp, which only works on the caller's thread. */
static bool handles_float_traps(void) {
  struct sigaction action;
  return kpar_float_mode().traps && !sigaction(SIGFPE, NULL, &action) &&
         action.sa_handler != SIG_DFL;
}

struct kpar_caller *kpar_threads_begin(bool calls_out) {
  if (workers_lost || handles_float_traps()) return NULL;
  struct kpar_caller *caller = &as_caller;
  const struct kpar_float_state floats = kpar_float_state();
  if (!own.has_launched) match_caller_stack();
  if (!own.has_launched || floats.controls != caller->brief.controls) fegetmode(&caller->mode);
  own.has_launched = true;
  const bool has_mask = calls_out && !pthread_sigmask(SIG_BLOCK, NULL, &caller->mask);
  caller->brief.word = (union kpar_brief){.controls = floats.controls,
                                          .flags = (short)floats.flags,
                                          .has_mask = has_mask}
                           .word;
  atomic_store_explicit(&caller->raised, 0, memory_order_relaxed);
  atomic_store_explicit(&caller->error, 0, memory_order_relaxed);
  return caller;
}

/* Blocks every signal but those that a thread brings on itself, and a sampling profiler's. */
static void go_quiet(void) {
  static const int own_doing[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL, SIGTRAP,
                                  SIGSYS,  SIGPIPE, SIGXFSZ, SIGPROF};
  sigset_t mask;
  sigfillset(&mask);
  for (size_t i = 0; i < sizeof own_doing / sizeof *own_doing; i++) sigdelset(&mask, own_doing[i]);
  pthread_sigmask(SIG_BLOCK, &mask, NULL);
  own.is_quiet = true;
}

/* Clearing flags is slow, so those that the caller has anyway are left set. */
bool kpar_thread_join(const struct kpar_caller *caller, union kpar_brief brief) {
  if (caller == &as_caller) return false;
  own.brief = brief;
  if (brief.has_mask)
    pthread_sigmask(SIG_SETMASK, &caller->mask, NULL);
  else if (!own.is_quiet)
    go_quiet();
  own.floats = kpar_float_state();
  own.floats.flags &= ~brief.flags;
  if (own.floats.flags) feclearexcept(own.floats.flags);
  if (own.floats.controls != brief.controls) {
    fegetmode(&own.mode);
    fesetmode(&caller->mode);
  }
  if (!own.error_place) own.error_place = &errno;
  own.error = *own.error_place;
  *own.error_place = 0;
  return true;
}

void kpar_thread_part(struct kpar_caller *caller) {
  const struct kpar_float_state floats = kpar_float_state();
  const int raised = floats.flags & ~own.brief.flags, error = *own.error_place;
  if (raised) atomic_fetch_or_explicit(&caller->raised, raised, memory_order_relaxed);
  if (error) atomic_store_explicit(&caller->error, error, memory_order_relaxed);
  *own.error_place = own.error;
  if (floats.controls != own.floats.controls)
    fesetmode(own.floats.controls == own.brief.controls ? &caller->mode : &own.mode);
  if (own.floats.flags) fesetexcept(own.floats.flags);
  if (own.brief.has_mask) go_quiet();
}
