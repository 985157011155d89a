/* Stands between the system and the program's signal handlers.
 *
 * The runtime must see every SIGSEGV first, so that signal is never blocked, and the program's own
 * handler gets only the faults that are left. Any other handler may use guarded memory, so it waits
 * while its thread is busy; see core/busy.h. */
#include "coherence/signals.h"

#include "core/busy.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction wanted[NSIG]; /* by the program */
static kpar_fault_handler *fault_handler;

static bool is_function(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* The thread has brought these on itself, and cannot go on without their handlers. */
static bool is_synchronous(int number) {
  return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
         number == SIGTRAP || number == SIGSYS || number == SIGABRT;
}

static void send_again(int number, siginfo_t *info) {
  int error = errno;
  kpar_busy_begin();
  syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), number, info);
  kpar_busy_end();
  errno = error;
}

static void hold_back(int number, siginfo_t *info, ucontext_t *context) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, number);
  pthread_sigmask(SIG_BLOCK, &one, NULL);
  sigaddset(&context->uc_sigmask, number);
  __atomic_fetch_or(&kpar_held_signals, (uint64_t)1 << (number - 1), __ATOMIC_RELAXED);
  send_again(number, info);
}

/* The program has no handler for this SIGSEGV, so it ends as it would have. */
static void die(siginfo_t *info, const struct sigaction *action) {
  bool was_sent = info->si_code <= 0;
  if (was_sent && action->sa_handler == SIG_IGN) return;
  kpar_busy_begin();
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  if (was_sent || info->si_code == SI_KERNEL) raise(SIGSEGV);
  kpar_busy_end();
}

static void on_signal(int number, siginfo_t *info, void *context) {
  if (number == SIGSEGV && info->si_code == SEGV_ACCERR &&
      fault_handler((uintptr_t)info->si_addr, context))
    return;
  if (kpar_busy && !is_synchronous(number)) {
    hold_back(number, info, context);
    return;
  }
  struct sigaction action = wanted[number];
  if (!is_function(&action)) {
    number == SIGSEGV ? die(info, &action) : send_again(number, info);
    return;
  }
  if (action.sa_flags & SA_RESETHAND)
    kpar_set_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  sigdelset(&action.sa_mask, SIGSEGV);
  if (number == SIGSEGV) pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
  action.sa_sigaction(number, info, context); /* a handler of one parameter ignores the others */
}

static int install(int number, struct sigaction action) {
  struct sigaction own = action;
  if (is_function(&action) || number == SIGSEGV) {
    own.sa_sigaction = on_signal;
    own.sa_flags = (action.sa_flags | SA_SIGINFO) & ~(int)SA_RESETHAND;
    sigdelset(&own.sa_mask, SIGSEGV);
  }
  if (number == SIGSEGV) own.sa_flags |= SA_NODEFER, sigemptyset(&own.sa_mask);
  /* The table names a function whenever the system may call on_signal for it. */
  if (is_function(&action)) wanted[number] = action;
  int result = sigaction(number, &own, NULL);
  if (!result) wanted[number] = action;
  return result;
}

static void lock_actions(void) {
  kpar_busy_begin();
  pthread_mutex_lock(&lock);
}

static void unlock_actions(void) {
  pthread_mutex_unlock(&lock);
  kpar_busy_end();
}

int kpar_set_action(int number, const struct sigaction *action, struct sigaction *old) {
  struct sigaction next = action ? *action : (struct sigaction){0}, current;
  lock_actions();
  int result = sigaction(number, action && !fault_handler ? &next : NULL, &current);
  if (!result && current.sa_sigaction == on_signal) current = wanted[number];
  if (!result && action && fault_handler) result = install(number, next);
  unlock_actions();
  if (!result && old) *old = current;
  return result;
}

void kpar_signals_adopt(kpar_fault_handler *handler) {
  lock_actions();
  fault_handler = handler;
  struct sigaction current;
  for (int number = 1; number < NSIG; number++)
    if (!sigaction(number, NULL, &current) && (number == SIGSEGV || is_function(&current)))
      install(number, current);
  unlock_actions();
  pthread_atfork(lock_actions, unlock_actions, unlock_actions);
}
