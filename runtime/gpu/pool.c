/* Device and pinned memory. Freed device blocks are kept for a while, since the driver takes
 * hundreds of microseconds to make one. All work goes through one stream, so a block may be handed
 * out again while a kernel still uses it. */
#include "gpu/pool.h"

#include "core/lock.h"
#include "gpu/faults.h"

#include <kpar.h>
#include <pthread.h>
#include <string.h>

enum { IDLE_BYTES = 64 << 20, IDLE_BLOCKS = 256, SMALLEST = 512 };

struct block {
  void *memory;
  size_t bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block idle[IDLE_BLOCKS]; /* oldest first */
static size_t idle_count, idle_bytes;

/* Eight sizes to each doubling, so that a block suits requests that differ a little. */
static size_t size_class(size_t bytes) {
  if (bytes > IDLE_BYTES) return bytes;
  size_t unit = SMALLEST;
  while (16 * unit <= bytes) unit *= 2;
  return kpar_round_up(kpar_max(bytes, 1), unit);
}

static void lock_pool(void) {
  static unsigned resets;
  pthread_mutex_lock(&lock);
  if (resets != kpar_gpu.resets) idle_count = idle_bytes = 0;
  resets = kpar_gpu.resets;
}

static void *take(size_t index) {
  struct block block = idle[index];
  memmove(&idle[index], &idle[index + 1], (--idle_count - index) * sizeof *idle);
  idle_bytes -= block.bytes;
  return block.memory;
}

static void *take_idle(size_t bytes) {
  void *memory = NULL;
  lock_pool();
  for (size_t i = idle_count; i-- > 0 && !memory;)
    if (idle[i].bytes == bytes) memory = take(i);
  pthread_mutex_unlock(&lock);
  return memory;
}

static void give_back(void *memory) {
  KPAR_GPU_ENTER();
  kpar_gpu_wait();
  kpar_gpu_check(kpar_gpu.driver->release(KPAR_DEVICE, memory), "freeing device memory");
}

bool kpar_gpu_trim(void) {
  for (bool any = false;; any = true) {
    lock_pool();
    void *memory = idle_count ? take(idle_count - 1) : NULL;
    pthread_mutex_unlock(&lock);
    if (!memory) return any;
    give_back(memory);
  }
}

void *kpar_gpu_allocate(int space, size_t bytes) {
  KPAR_GPU_ENTER();
  kpar_gpu.in_use = true;
  void *memory = NULL;
  kpar_status status;
  if (space == KPAR_PINNED) {
    status = kpar_gpu.driver->allocate(KPAR_PINNED, bytes, &memory);
  } else {
    bytes = size_class(bytes);
    if ((memory = take_idle(bytes))) return memory;
    do status = kpar_gpu.driver->allocate(space, bytes, &memory);
    while (status == kpar_gpu.driver->out_of_memory && kpar_gpu_trim());
  }
  if (status == kpar_gpu.driver->out_of_memory) return NULL;
  kpar_gpu_check(status, "allocating memory");
  return memory;
}

/* Returns null once the block is in the pool; until then, an older one that must go first. */
static void *offer(struct block block) {
  void *evicted = NULL;
  lock_pool();
  if (idle_count == IDLE_BLOCKS || idle_bytes + block.bytes > IDLE_BYTES) {
    evicted = take(0);
  } else {
    idle[idle_count++] = block;
    idle_bytes += block.bytes;
  }
  pthread_mutex_unlock(&lock);
  return evicted;
}

void kpar_gpu_release(int space, void *memory, size_t bytes) {
  if (!kpar_gpu_is_open()) return;
  if (space == KPAR_PINNED) {
    KPAR_GPU_ENTER();
    kpar_gpu_wait();
    kpar_gpu_check(kpar_gpu.driver->release(KPAR_PINNED, memory), "freeing pinned memory");
  } else if (bytes > IDLE_BYTES) {
    give_back(memory);
  } else {
    for (void *evicted; (evicted = offer((struct block){memory, size_class(bytes)}));)
      give_back(evicted);
  }
}

void *kpar_gpu_pinned(size_t bytes) {
  void *memory = kpar_gpu_allocate(KPAR_PINNED, bytes);
  if (!memory) kpar_task_fail("out of pinned memory: kpar needs %zu bytes for itself", bytes);
  return memset(memory, 0, bytes);
}
