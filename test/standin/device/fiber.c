/* Stacks for device threads. A fiber is made once and reused, the last freed first, so threads that
 * never wait all run on one warm stack. _setjmp switches without swapcontext's system call. */
#include "device.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

/* A GPU thread has at most 512 KiB. The lowest part of each slot stays inaccessible. */
enum { SLOT_BYTES = 1 << 20, GUARD_BYTES = 1 << 18 };

struct fiber {
  jmp_buf state;
  void (*body)(void); /* null once it has finished */
  struct fiber *next_idle;
};

static struct fiber fibers[STANDIN_MAX_THREADS];
static struct fiber *idle, *running;
static size_t made;
static struct range stacks;
static jmp_buf scheduler;

void fiber_pause(void) {
  if (!_setjmp(running->state)) _longjmp(scheduler, 1);
}

static void serve(void) {
  for (;;) {
    fiber_pause();
    running->body();
    running->body = NULL;
  }
}

static struct fiber *make_fiber(void) {
  if (!stacks.start) {
    stacks.bytes = (size_t)STANDIN_MAX_THREADS * SLOT_BYTES;
    stacks.start = required(
        mmap(NULL, stacks.bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  }
  char *stack = stacks.start + made * SLOT_BYTES + GUARD_BYTES;
  mprotect(stack, SLOT_BYTES - GUARD_BYTES, PROT_READ | PROT_WRITE);
  static ucontext_t context;
  getcontext(&context);
  /* Stacks that all ended on a page boundary would fight over a few cache sets. */
  size_t stagger = made % 61 * 320;
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SLOT_BYTES - GUARD_BYTES - stagger};
  makecontext(&context, serve, 0);
  running = &fibers[made++];
  if (!_setjmp(scheduler)) setcontext(&context);
  return running;
}

struct fiber *fiber_resume(struct fiber *fiber) {
  running = fiber;
  if (!_setjmp(scheduler)) _longjmp(running->state, 1);
  if (running->body) return running;
  running->next_idle = idle;
  idle = running;
  return NULL;
}

struct fiber *fiber_start(void (*body)(void)) {
  struct fiber *fiber = idle ? idle : make_fiber();
  idle = fiber->next_idle;
  fiber->body = body;
  return fiber_resume(fiber);
}

bool is_on_a_fiber_stack(const volatile void *pointer) { return range_holds(stacks, pointer); }
