/* Moves ordinary host memory through pinned buffers.
 *
 * A lane fills one buffer while the device empties the other. One thread cannot copy as fast as the
 * bus, so a large transfer runs on several lanes, each with a thread. Small sends are appended to
 * the current buffer, and so need not wait. */
#include "gpu/staging.h"

#include "gpu/faults.h"
#include "support/processors.h"

#include <kpar.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

enum { CHUNK = 2 << 20, MAX_LANES = 8, BYTES_PER_LANE = 2 * CHUNK, ALIGNMENT = 256 };

struct job {
  char *device;
  size_t bytes;
  kpar_chunk_handler *handle;
  void *context;
  bool sending;
  atomic_size_t next; /* the first byte that no lane has taken */
};

struct lane {
  char *memory;    /* two buffers */
  void *events[2]; /* follow the last copy that used each */
  unsigned current;
  size_t used; /* of the current buffer */
  struct job *job;
  pthread_t thread;
  kpar_status status;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct lane lanes[MAX_LANES];

struct chunk {
  size_t offset, bytes;
};

static struct chunk take_chunk(struct job *job) {
  size_t offset = atomic_fetch_add(&job->next, CHUNK);
  return (struct chunk){offset, offset < job->bytes ? kpar_min(CHUNK, job->bytes - offset) : 0};
}

static char *buffer_of(const struct lane *lane, unsigned which) {
  return lane->memory + (size_t)which * CHUNK;
}

static kpar_status make_room(struct lane *lane, size_t bytes) {
  if (lane->used + bytes <= CHUNK) return 0;
  kpar_status status = kpar_gpu.driver->event_record(lane->events[lane->current]);
  lane->current ^= 1;
  lane->used = 0;
  return status ? status : kpar_gpu.driver->event_wait(lane->events[lane->current]);
}

static kpar_status send_chunks(struct lane *lane, struct job *job) {
  for (struct chunk chunk; (chunk = take_chunk(job)).bytes;) {
    kpar_status status = make_room(lane, chunk.bytes);
    if (status) return status;
    char *buffer = buffer_of(lane, lane->current) + lane->used;
    lane->used += kpar_round_up(chunk.bytes, ALIGNMENT);
    job->handle(job->context, chunk.offset, buffer, chunk.bytes);
    status = kpar_gpu.driver->copy(job->device + chunk.offset, buffer, chunk.bytes);
    if (status) return status;
  }
  return 0;
}

/* The stream puts these copies after any send that still reads the buffers. */
static kpar_status fetch_chunks(struct lane *lane, struct job *job) {
  struct chunk arriving = {0};
  for (unsigned which = 0;; which ^= 1) {
    struct chunk chunk = take_chunk(job);
    kpar_status status = 0;
    if (chunk.bytes) {
      status =
          kpar_gpu.driver->copy(buffer_of(lane, which), job->device + chunk.offset, chunk.bytes);
      if (!status) status = kpar_gpu.driver->event_record(lane->events[which]);
    }
    if (!status && arriving.bytes) {
      if ((status = kpar_gpu.driver->event_wait(lane->events[!which]))) return status;
      job->handle(job->context, arriving.offset, buffer_of(lane, !which), arriving.bytes);
      lane->used = 0;
    }
    if (status || !chunk.bytes) return status;
    arriving = chunk;
  }
}

static void *run_lane(void *argument) {
  struct lane *lane = argument;
  lane->status = kpar_gpu.driver->select(NULL);
  if (!lane->status)
    lane->status = (lane->job->sending ? send_chunks : fetch_chunks)(lane, lane->job);
  return NULL;
}

static kpar_status equip(struct lane *lane) {
  kpar_status status = 0;
  for (int i = 0; i < 2 && !status; i++)
    if (!lane->events[i]) status = kpar_gpu.driver->event_create(false, &lane->events[i]);
  if (!status && !lane->memory)
    status = kpar_gpu.driver->allocate(KPAR_PINNED, 2 * (size_t)CHUNK, (void **)&lane->memory);
  return status;
}

/* Returns how many lanes there are, the caller's included. Their threads take none of the program's
 * signals. */
static size_t start_helpers(struct job *job) {
  pthread_attr_t attributes;
  if (job->bytes < 2 * (size_t)BYTES_PER_LANE || pthread_attr_init(&attributes)) return 1;
  cpu_set_t cpus = kpar_usable_processors();
  pthread_attr_setaffinity_np(&attributes, sizeof cpus, &cpus);
  size_t wanted = kpar_min(kpar_min(job->bytes / BYTES_PER_LANE, MAX_LANES), CPU_COUNT(&cpus));
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  size_t count = 1;
  for (; count < wanted; count++) {
    struct lane *lane = &lanes[count];
    lane->job = job;
    if (equip(lane) || pthread_create(&lane->thread, &attributes, run_lane, lane)) break;
  }
  pthread_sigmask(SIG_SETMASK, &old, NULL);
  pthread_attr_destroy(&attributes);
  return count;
}

static kpar_status run(struct job *job) {
  KPAR_GPU_ENTER();
  pthread_mutex_lock(&lock);
  static unsigned resets;
  if (resets != kpar_gpu.resets) memset(lanes, 0, sizeof lanes);
  resets = kpar_gpu.resets;
  kpar_gpu.in_use = true;
  kpar_status status = equip(lanes);
  if (!status) {
    size_t count = start_helpers(job);
    lanes->job = job;
    run_lane(lanes);
    for (size_t i = 0; i < count; i++) {
      if (i) pthread_join(lanes[i].thread, NULL);
      if (!status) status = lanes[i].status;
    }
  }
  pthread_mutex_unlock(&lock);
  return status;
}

void kpar_gpu_send(void *device, size_t bytes, kpar_chunk_handler *produce, void *context) {
  struct job job = {device, bytes, produce, context, true, 0};
  kpar_gpu_check(run(&job), "copying to the GPU");
}

void kpar_gpu_fetch(const void *device, size_t bytes, kpar_chunk_handler *consume, void *context) {
  struct job job = {(char *)device, bytes, consume, context, false, 0};
  unsigned long suspects = kpar_suspects_now();
  kpar_gpu_check(run(&job), "copying from the GPU");
  if (bytes) kpar_suspects_clear(suspects);
}
