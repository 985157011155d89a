/* Signals, locks, jumps and new stacks: what could keep a fault from being served. */
#include "coherence/signals.h"
#include "wrappers/wrappers.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

/* Handlers. */

KPAR_WRAPPER(KPAR_OF_LIBC, sigaction, "", int number, const struct sigaction *action,
             struct sigaction *old) {
  return kpar_intercepts() ? kpar_set_action(number, action, old)
                           : kpar_next(&sigaction_entry)(number, action, old);
}

static long set_handler(int number, void (*handler)(int), int flags) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
  if (handler == SIG_ERR) errno = EINVAL;
  return (long)(handler == SIG_ERR || kpar_set_action(number, &action, &old) ? SIG_ERR
                                                                             : old.sa_handler);
}

#define WRAP_SIGNAL(name, flags)                                                                   \
  KPAR_WRAPPER(KPAR_OF_LIBC, name, "", int number, void (*handler)(int)) {                         \
    return kpar_intercepts() ? set_handler(number, handler, flags)                                 \
                             : kpar_next(&name##_entry)(number, handler);                          \
  }

WRAP_SIGNAL(signal, SA_RESTART)
WRAP_SIGNAL(bsd_signal, SA_RESTART)
WRAP_SIGNAL(sysv_signal, (int)SA_RESETHAND | SA_NODEFER)
WRAP_SIGNAL(__sysv_signal, (int)SA_RESETHAND | SA_NODEFER)

/* Masks. SIGSEGV only seems to be blocked. */

static const sigset_t *without_faults(const sigset_t *mask, sigset_t *copy) {
  if (!mask) return NULL;
  *copy = *mask;
  sigdelset(copy, SIGSEGV);
  return copy;
}

static long set_mask(int how, const sigset_t *mask, sigset_t *old, struct kpar_wrapped *wrapped) {
  static _Thread_local bool seems_blocked;
  sigset_t copy, before;
  if (!kpar_intercepts()) return kpar_next(wrapped)(how, mask, old);
  bool is_named = mask && sigismember(mask, SIGSEGV);
  sigemptyset(&before);
  long result = kpar_next(wrapped)(how, without_faults(mask, &copy), &before);
  if ((int)result) return result;
  if (seems_blocked) sigaddset(&before, SIGSEGV);
  if (mask && (is_named || how == SIG_SETMASK)) seems_blocked = is_named && how != SIG_UNBLOCK;
  if (old) *old = before;
  return 0;
}

KPAR_WRAPPER(KPAR_OF_LIBC, sigprocmask, "", int how, const sigset_t *mask, sigset_t *old) {
  return set_mask(how, mask, old, &sigprocmask_entry);
}

KPAR_WRAPPER(KPAR_OF_LIBC, pthread_sigmask, "", int how, const sigset_t *mask, sigset_t *old) {
  return set_mask(how, mask, old, &pthread_sigmask_entry);
}

/* A handler, or a new thread, runs under the mask that is the argument `mask`. */
#define WRAP_MASK(name, uses, mask)                                                                \
  KPAR_WRAPPER(KPAR_OF_LIBC, name, uses, KPAR_PARAMETERS) {                                        \
    sigset_t copy;                                                                                 \
    if (!kpar_intercepts()) return kpar_next(&name##_entry)(KPAR_ARGUMENTS);                       \
    (mask) = (long)without_faults(kpar_pointer((uintptr_t)(mask)), &copy);                         \
    return kpar_call_lending(KPAR_ARGUMENTS, &name##_entry);                                       \
  }

WRAP_MASK(sigsuspend, "", a)
WRAP_MASK(pthread_attr_setsigmask_np, "", b)
WRAP_MASK(ppoll, "b", d)
WRAP_MASK(__ppoll_chk, "b", d)
WRAP_MASK(pselect, ".ppp", f)
WRAP_MASK(epoll_pwait, ".b", e)
WRAP_MASK(epoll_pwait2, ".b.p", e)

static void check_timer(const struct sigevent *event) {
  if (event && event->sigev_notify == SIGEV_THREAD)
    kpar_residence_stop("a timer runs a function on a thread that blocks all signals; let it send "
                        "a signal instead");
}

KPAR_BEFORE(timer_create, check_timer(kpar_pointer((uintptr_t)b)))

/* Only a thread that has to wait for a mutex shows it to the system. */
KPAR_WRAPPER(KPAR_OF_LIBC, pthread_mutex_lock, "l", pthread_mutex_t *mutex) {
  if (!kpar_intercepts()) return kpar_next(&pthread_mutex_lock_entry)((long)mutex);
  int status = pthread_mutex_trylock(mutex);
  return status == EBUSY ? kpar_call_lending((long)mutex, 0, 0, 0, 0, 0, &pthread_mutex_lock_entry)
                         : status;
}

/* Stacks. */

static void keep_stack(const stack_t *stack) {
  if (stack && !(stack->ss_flags & SS_DISABLE))
    kpar_keep(kpar_bytes_at((long)stack->ss_sp, stack->ss_size));
}

static void keep_context(const ucontext_t *context) {
  kpar_keep(kpar_bytes_at((long)context, sizeof *context));
  kpar_keep(kpar_bytes_at((long)context->uc_stack.ss_sp, context->uc_stack.ss_size));
}

KPAR_BEFORE(sigaltstack, keep_stack(kpar_pointer((uintptr_t)a)))
KPAR_BEFORE(makecontext, keep_context(kpar_pointer((uintptr_t)a)))

KPAR_BEFORE(longjmp, kpar_residence_unwind())
KPAR_BEFORE(_longjmp, kpar_residence_unwind())
KPAR_BEFORE(siglongjmp, kpar_residence_unwind())
KPAR_BEFORE(__longjmp_chk, kpar_residence_unwind())
KPAR_BEFORE(setcontext, kpar_residence_unwind())
KPAR_BEFORE(pthread_exit, kpar_residence_unwind())
KPAR_BEFORE(thrd_exit, kpar_residence_unwind())
KPAR_BEFORE(pthread_cancel, kpar_residence_unwind_others())

/* Their lists of arguments have no fixed length. */
KPAR_BEFORE(execl, kpar_host_uses(KPAR_EVERYWHERE, KPAR_TO_READ))
KPAR_BEFORE(execle, kpar_host_uses(KPAR_EVERYWHERE, KPAR_TO_READ))
KPAR_BEFORE(execlp, kpar_host_uses(KPAR_EVERYWHERE, KPAR_TO_READ))
