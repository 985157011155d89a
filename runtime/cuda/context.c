/* Chooses and opens the GPU, and shares it with the program's own use of CUDA.
 *
 * kpar uses the device's primary context. The program may have made another one current, which is
 * put back after each call, or may have reset the device, which destroys all that kpar had there.
 * A context's id is never used again, so one call that asks for it notices both. */
#include "cuda/gpu.h"
#include "error.h"
#include "memory/lock.h"
#include "settings.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

struct kpar_gpu kpar_gpu;

static const char *_Atomic closed;
static atomic_bool faulted;
static _Thread_local bool faulted_here;

static _Atomic unsigned long long context_id; /* 0 from a reset until the GPU is next needed */
static void (*tell_of_reset)(void);
static pthread_mutex_t reopen_lock = PTHREAD_MUTEX_INITIALIZER;

bool kpar_gpu_is_open(void) { return !closed && context_id; }
bool kpar_gpu_is_closed(void) { return closed; }

void kpar_gpu_close(const char *why) { closed = why; }

void kpar_gpu_lose(void) {
  faulted = faulted_here = true;
  kpar_gpu_close("after a kernel has stopped the program");
}

void kpar_gpu_yield_to_fault(void) {
  while (faulted && !faulted_here) pause();
}

static cu_result describe(cu_device device) {
  enum { COUNT = 8 };
  static const int attributes[COUNT] = {CU_MAJOR,
                                        CU_MINOR,
                                        CU_MULTIPROCESSORS,
                                        CU_THREADS_PER_SM,
                                        CU_REGISTERS_PER_SM,
                                        CU_SHARED_PER_SM,
                                        CU_SHARED_PER_BLOCK,
                                        CU_MAX_PITCH};
  int values[COUNT] = {0};
  cu_result result = kpar_cu.device_name(kpar_gpu.name, sizeof kpar_gpu.name, device);
  for (int i = 0; i < COUNT && !result; i++)
    result = kpar_cu.device_attribute(&values[i], attributes[i], device);
  kpar_gpu.major = values[0];
  kpar_gpu.minor = values[1];
  kpar_gpu.limits = (struct kpar_limits){.multiprocessors = values[2],
                                         .threads_per_multiprocessor = values[3],
                                         .registers_per_multiprocessor = values[4],
                                         .shared_per_multiprocessor = values[5],
                                         .shared_per_block = values[6]};
  kpar_gpu.max_pitch = values[7];
  return result;
}

/* The driver starts threads, which must take none of the program's signals. */
static sigset_t block_signals(void) {
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  return old;
}

/* Leaves its context current. The stream is a blocking one, so that the program's own work on
 * CUDA's default stream is ordered with kpar's. */
static cu_result open_device(void) {
  sigset_t mask = block_signals();
  cu_device device;
  unsigned long long id = 0;
  cu_result result = kpar_cu.device_get(&device, (int)kpar_gpu.ordinal);
  if (!result) result = describe(device);
  if (!result) result = kpar_cu.context_retain(&kpar_gpu.context, device);
  if (!result) result = kpar_cu.context_set(kpar_gpu.context);
  if (!result) result = kpar_cu.stream_create(&kpar_gpu.stream, 0);
  if (!result) result = kpar_cu.context_id(NULL, &id);
  if (!result) kpar_gpu_reserve_heap_early();
  context_id = id;
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  return result;
}

/* The device that cudaSetDevice has chosen on this thread, or -1. A CUdevice is its ordinal. */
static int program_choice(void) {
  cu_context current = NULL;
  cu_device device;
  if (kpar_setting("KPAR_DEVICE") || kpar_cu.context_get(&current) || !current) return -1;
  return kpar_cu.context_device(&device) ? -1 : device;
}

static unsigned choose_ordinal(int count) {
  int rank = kpar_mpi_local_rank(), choice = program_choice();
  if (choice >= 0) return (unsigned)choice;
  long chosen = kpar_setting_number("KPAR_DEVICE", rank < 0 ? 0 : rank % count);
  if (chosen >= count)
    kpar_fail("KPAR_DEVICE is %ld, but the GPUs are numbered from 0 to %d", chosen, count - 1);
  return (unsigned)chosen;
}

/* With none, kpar's stays current, so that the program's libraries follow kpar's choice. */
static cu_context context_to_restore(void) {
  cu_context current = NULL;
  return kpar_cu.context_get(&current) || current == kpar_gpu.context ? NULL : current;
}

bool kpar_gpu_open(void (*lost)(void), char *why, size_t size) {
  tell_of_reset = lost;
  sigset_t mask = block_signals();
  bool loaded = kpar_driver_load(why, size);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  if (!loaded) return false;
  int count = 0;
  if (kpar_cu.device_count(&count) || count < 1) {
    snprintf(why, size, "the CUDA driver finds no GPU");
    return false;
  }
  kpar_gpu.ordinal = choose_ordinal(count);
  cu_context previous = context_to_restore();
  cu_result result = open_device();
  kpar_gpu_leave(&previous);
  char text[256];
  if (result)
    snprintf(why, size, "GPU %u cannot be opened: %s", kpar_gpu.ordinal,
             kpar_driver_explain(result, text, sizeof text));
  return !result;
}

/* Of the threads that notice, one tells the layers above. Those take the memory lock, which a
 * thread that waits here may hold; so it is taken first. */
static void forget_context(unsigned long long known) {
  bool inside = kpar_memory_held();
  if (!inside) kpar_memory_lock((struct kpar_task){.call = "a reset of the GPU"});
  if (context_id == known) {
    context_id = 0;
    kpar_gpu.resets++;
    kpar_gpu.in_use = false;
    kpar_suspects_clear(kpar_suspects_now());
    tell_of_reset();
  }
  if (!inside) kpar_memory_unlock();
}

void kpar_gpu_notice_reset(void) {
  unsigned long long known = context_id, id = 0;
  if (closed || !known) return;
  cu_result result = kpar_cu.context_id(kpar_gpu.context, &id);
  if (result ? result == CU_CONTEXT_DESTROYED || result == CU_INVALID_CONTEXT : id != known)
    forget_context(known);
}

/* Until kpar has put something on its GPU, it still follows the program to another. */
__attribute__((noinline)) static cu_context enter_slowly(void) {
  cu_context previous = context_to_restore();
  kpar_gpu_notice_reset();
  pthread_mutex_lock(&reopen_lock);
  int choice = kpar_gpu.in_use ? -1 : program_choice();
  bool moves = choice >= 0 && (unsigned)choice != kpar_gpu.ordinal;
  if (moves) kpar_gpu.ordinal = (unsigned)choice;
  cu_result result = moves || !context_id ? open_device() : kpar_cu.context_set(kpar_gpu.context);
  pthread_mutex_unlock(&reopen_lock);
  char cause[256];
  if (result)
    kpar_task_fail("selecting the GPU failed: %s",
                   kpar_driver_explain(result, cause, sizeof cause));
  return previous;
}

cu_context kpar_gpu_enter(void) {
  const char *why = closed;
  kpar_gpu_finished = 0;
  kpar_gpu_yield_to_fault();
  if (why) kpar_task_fail("the GPU cannot be used %s", why);
  unsigned long long id;
  return !kpar_cu.context_id(NULL, &id) && id == context_id ? NULL : enter_slowly();
}
