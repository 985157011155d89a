/* Serves the host's faults on guarded pages.
 *
 * A fault costs about as much as moving 128 KiB, and nothing tells what the host will use next. So
 * the first fault opens a few pages, and one beside open pages multiplies what has been opened
 * since the last launch: a sweep takes a logarithmic number of faults. Once scattered faults have
 * cost as much as moving the whole mirror would, that is done.
 *
 * A time loop does the same at every step. So when an instruction faults on the same page as after
 * an earlier launch, all that it then went on to use is opened at once. Such a habit is learned
 * anew now and then, since nothing shows when it has become too wide. */
#include "coherence/faults.h"

#include "coherence/loans.h"
#include "coherence/pages.h"
#include "coherence/signals.h"
#include "core/busy.h"
#include "core/lock.h"
#include "objects/libraries.h"
#include "support/allocate.h"

#include <errno.h>
#include <execinfo.h>
#include <ucontext.h>

enum {
  FIRST_PAGES = 2,
  FAULT_BYTES = 128 << 10,
  FEW_FAULTS = 8,
  HABIT_REPEATS = 32,
  MOST_FAULTS = 2048, /* each may split a mapping */
  STACK_BYTES = 1 << 20
};

unsigned long kpar_launch_count;

struct fault {
  uintptr_t page;
  bool writes;
  uintptr_t instruction;
  uintptr_t place; /* for the profile: the instruction, or the program's call that led to it */
};

static bool is_open(const struct kpar_mirror *mirror, uintptr_t page, unsigned closed) {
  return kpar_length(kpar_first_run(mirror, (struct kpar_extent){page, page + 1}, ~closed));
}

static struct kpar_extent window_for(struct kpar_mirror *mirror, struct fault fault) {
  unsigned closed = fault.writes ? KPAR_GUARDED : KPAR_ON_DEVICE;
  size_t page = kpar_page_bytes(), bytes = FIRST_PAGES * page;
  if (mirror->faults.launch != kpar_launch_count) mirror->faults.count = mirror->faults.bytes = 0;
  mirror->faults.launch = kpar_launch_count;
  size_t count = ++mirror->faults.count;
  if (count > MOST_FAULTS ||
      (count > FEW_FAULTS && count * FAULT_BYTES > kpar_length(mirror->range.at)))
    return mirror->range.at;
  bool rises = is_open(mirror, fault.page - page, closed);
  bool falls = !rises && is_open(mirror, fault.page + page, closed);
  if (rises || falls) bytes = kpar_max(bytes, (count > 3 ? 8 : 2) * mirror->faults.bytes);
  uintptr_t start = falls ? fault.page + page - kpar_min(bytes, fault.page) : fault.page;
  struct kpar_extent window = kpar_common(
      mirror->range.at, (struct kpar_extent){start, falls ? fault.page + page : start + bytes});
  /* A page that only needs to become writable is no reason to fetch others. */
  struct kpar_extent readable = kpar_first_run(mirror, window, KPAR_ON_BOTH);
  if (count <= FEW_FAULTS && kpar_holds(readable, fault.page)) window = readable;
  mirror->faults.bytes += kpar_length(kpar_pages_within(window));
  return window;
}

static bool adjoin(struct kpar_extent a, struct kpar_extent b) {
  return a.start <= b.end && b.start <= a.end;
}

/* A window that adjoins what has been opened since the launch extends that habit. */
static void learn(struct kpar_mirror *mirror, struct fault fault, struct kpar_extent window) {
  struct kpar_habit *oldest = mirror->habits;
  for (struct kpar_habit *habit = oldest; habit < mirror->habits + KPAR_HABITS; habit++) {
    if (habit->launch == kpar_launch_count && habit->writes == fault.writes &&
        adjoin(habit->used, window)) {
      habit->used = kpar_hull(habit->used, window);
      return;
    }
    if (habit->launch < oldest->launch) oldest = habit;
  }
  if (oldest->launch != kpar_launch_count)
    *oldest = (struct kpar_habit){fault.instruction, fault.page, fault.writes, window,
                                  kpar_launch_count, 0};
}

static struct kpar_extent choose_window(struct kpar_mirror *mirror, struct fault fault) {
  for (struct kpar_habit *habit = mirror->habits; habit < mirror->habits + KPAR_HABITS; habit++) {
    if (habit->instruction != fault.instruction || habit->page != fault.page ||
        habit->writes != fault.writes)
      continue;
    habit->launch = kpar_launch_count;
    if (++habit->repeats < HABIT_REPEATS) return habit->used;
    *habit = (struct kpar_habit){0};
  }
  struct kpar_extent window = window_for(mirror, fault);
  learn(mirror, fault, window);
  return window;
}

/* Another thread may have opened the page while this one waited for the lock. */
static void serve(struct fault fault) {
  struct kpar_extent page = {fault.page, fault.page + 1};
  if (!kpar_any_page(page, fault.writes ? KPAR_GUARDED : KPAR_ON_DEVICE)) return;
  struct kpar_mirror *mirror = kpar_mirror_at(fault.page);
  mirror->rewrites += !kpar_any_page(page, KPAR_ON_DEVICE);
  kpar_demand_place = fault.place;
  kpar_pages_open(choose_window(mirror, fault), fault.writes ? KPAR_TO_WRITE : KPAR_TO_READ);
  kpar_demand_place = 0;
}

/* The handler may be on a small stack, and the driver needs a large one. Under the memory lock. */
static struct {
  ucontext_t context, handler;
  void *stack;
  struct fault fault;
} server;

static void run_server(void) {
  for (;;) {
    serve(server.fault);
    swapcontext(&server.context, &server.handler);
  }
}

static void serve_on_own_stack(struct fault fault) {
  kpar_memory_lock((struct kpar_task){.call = "the host's use of the GPU's data"});
  server.fault = fault;
  swapcontext(&server.handler, &server.context);
  kpar_memory_unlock();
}

uintptr_t kpar_calling_place(void) {
  enum { DEEPEST = 32 };
  void *frames[DEEPEST];
  kpar_busy_begin();
  int count = backtrace(frames, DEEPEST), i = 0;
  while (i < count && kpar_is_system_code((uintptr_t)frames[i])) i++;
  kpar_busy_end();
  return i < count ? (uintptr_t)frames[i] - 1 : 0;
}

static struct fault describe(uintptr_t address, const ucontext_t *context) {
#ifdef __x86_64__
  const greg_t *registers = context->uc_mcontext.gregs;
  struct fault fault = {kpar_page_of(address), registers[REG_ERR] & 2,
                        (uintptr_t)registers[REG_RIP], 0};
#else
  struct fault fault = {kpar_page_of(address), false, context->uc_mcontext.pc, 0};
#endif
  kpar_busy_begin();
  if (kpar_hooked())
    fault.place = kpar_is_system_code(fault.instruction) ? kpar_calling_place() : fault.instruction;
  kpar_busy_end();
  return fault;
}

/* A fault that comes again while no page has changed its state was not caused by the state that it
 * seemed to be: it is a store after all, or else the program's own affair. */
static bool on_fault(uintptr_t address, const ucontext_t *context) {
  static _Thread_local struct {
    uintptr_t address;
    unsigned long epoch;
  } latest;
  int error = errno;
  kpar_loans_lock();
  bool guarded = kpar_any_page((struct kpar_extent){address, address + 1}, KPAR_GUARDED);
  unsigned long epoch = kpar_page_epoch;
  kpar_loans_unlock();
  bool repeats = latest.address == address && latest.epoch == epoch;
  latest.address = address, latest.epoch = epoch;
  if (!guarded) return !repeats;
  struct fault fault = describe(address, context);
  fault.writes |= repeats;
  (kpar_memory_held() ? serve : serve_on_own_stack)(fault);
  errno = error;
  return true;
}

void kpar_faults_start(void) {
  if (server.stack) return;
  server.stack = kpar_resized(NULL, STACK_BYTES, 1);
  getcontext(&server.context);
  server.context.uc_stack = (stack_t){.ss_sp = server.stack, .ss_size = STACK_BYTES};
  sigfillset(&server.context.uc_sigmask);
  sigdelset(&server.context.uc_sigmask, SIGSEGV);
  makecontext(&server.context, run_server, 0);
  if (kpar_hooked()) kpar_calling_place(); /* loads the unwinder, which a handler had better not */
  kpar_signals_adopt(on_fault);
}
