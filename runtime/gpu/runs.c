/* See runs.h.
 *
 * A batch ends where its first kernel comes again, so a time loop gives the same batch over and
 * over. One that has been seen before gets a graph, and only the launches that have changed since,
 * such as those that take the time, are set again. Any other is queued one launch at a time. */
#include "gpu/runs.h"

#include "gpu/session.h"
#include "support/allocate.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
  LEAST_BATCH = 48, /* a multiple of most periods in which programs swap their buffers */
  MOST_BATCH = 128,
  MOST_PARAMETERS = 32,
  PARAMETER_BYTES = 768,
  GRAPHS = 8
};

struct held {
  struct kpar_device_call call;
  size_t bytes;
  void *parameters[MOST_PARAMETERS];
  _Alignas(16) char values[PARAMETER_BYTES];
};

struct graph {
  void *handle; /* null until the batch comes a second time */
  size_t count;
  struct held *launches; /* as the graph has them */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct kpar_device *driver;
static struct held *batch;
static size_t held_count;
static size_t streak, last_streak; /* of small kernels with nothing between them */
static struct graph graphs[GRAPHS];
static size_t graphs_seen;
static unsigned resets;

static void forget(struct graph *graph, bool exists) {
  if (graph->handle) driver->graph_destroy(graph->handle, exists);
  free(graph->launches);
  *graph = (struct graph){0};
}

static void forget_graphs(bool exist) {
  for (size_t i = 0; i < GRAPHS; i++) forget(&graphs[i], exist);
}

static void begin(void) {
  pthread_mutex_lock(&lock);
  if (resets == kpar_gpu.resets) return;
  resets = kpar_gpu.resets;
  held_count = 0;
  forget_graphs(false);
}

static kpar_status launch_each(void) {
  kpar_status status = 0;
  for (size_t i = 0; i < held_count && !status; i++) status = driver->launch(&batch[i].call);
  held_count = 0;
  return status;
}

static bool has_same_kernels(const struct graph *graph) {
  for (size_t i = 0; graph->count == held_count && i < held_count; i++)
    if (graph->launches[i].call.function != batch[i].call.function) return false;
  return graph->count == held_count;
}

static bool is_same_launch(const struct held *a, const struct held *b) {
  return a->call.blocks == b->call.blocks && a->call.threads == b->call.threads &&
         a->call.shared_bytes == b->call.shared_bytes && !memcmp(a->values, b->values, a->bytes);
}

static kpar_status bring_up_to_date(struct graph *graph) {
  kpar_status status = 0;
  if (!graph->handle) {
    struct kpar_device_call calls[MOST_BATCH];
    for (size_t i = 0; i < held_count; i++) calls[i] = batch[i].call;
    memcpy(graph->launches, batch, held_count * sizeof *batch);
    return driver->graph_create(calls, held_count, &graph->handle);
  }
  for (size_t i = 0; i < held_count && !status; i++) {
    if (is_same_launch(&graph->launches[i], &batch[i])) continue;
    graph->launches[i] = batch[i];
    status = driver->graph_set(graph->handle, i, &batch[i].call);
  }
  return status;
}

static kpar_status launch_batch(void) {
  struct graph *graph = graphs;
  while (graph < graphs + GRAPHS && !has_same_kernels(graph)) graph++;
  if (graph == graphs + GRAPHS) {
    forget(graph = &graphs[graphs_seen++ % GRAPHS], true);
    graph->launches =
        memcpy(kpar_zeroed(held_count * sizeof *batch), batch, held_count * sizeof *batch);
    graph->count = held_count;
    return launch_each();
  }
  if (bring_up_to_date(graph) || driver->graph_launch(graph->handle)) {
    forget(graph, true);
    return launch_each();
  }
  held_count = 0;
  return 0;
}

static bool hold(struct kpar_device_call call, const size_t *sizes, size_t count) {
  if (!batch) batch = kpar_zeroed(MOST_BATCH * sizeof *batch);
  struct held *held = &batch[held_count];
  held->bytes = 0;
  for (size_t i = 0; i < count; i++) {
    if (i == MOST_PARAMETERS || held->bytes + sizes[i] > PARAMETER_BYTES) return false;
    held->parameters[i] = memcpy(held->values + held->bytes, call.parameters[i], sizes[i]);
    held->bytes += sizes[i];
  }
  held->call = call;
  held->call.parameters = held->parameters;
  held_count++;
  return true;
}

/* Holding back pays only in a long run, and one long run suggests another. */
kpar_status kpar_runs_add(struct kpar_device_call call, const size_t *sizes, size_t count) {
  begin();
  bool repeats = held_count >= LEAST_BATCH && call.function == batch->call.function;
  kpar_status status = repeats || held_count == MOST_BATCH ? launch_batch() : 0;
  bool is_long = ++streak > LEAST_BATCH || last_streak > 2UL * LEAST_BATCH;
  if (!status && !(is_long && hold(call, sizes, count)) && !(status = launch_each()))
    status = driver->launch(&call);
  pthread_mutex_unlock(&lock);
  return status;
}

static kpar_status end_run(void) {
  begin();
  if (streak) last_streak = streak;
  streak = 0;
  kpar_status status = launch_each();
  pthread_mutex_unlock(&lock);
  return status;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): they are lists. */
#define AFTER_RUN(name, parameters, arguments)                                                     \
  static kpar_status name##_after_run parameters {                                                 \
    kpar_status status = end_run();                                                                \
    return status ? status : driver->name arguments;                                               \
  }
/* NOLINTEND(bugprone-macro-parentheses) */
AFTER_RUN(release, (int space, void *memory), (space, memory))
AFTER_RUN(fill, (void *memory, int byte, size_t bytes), (memory, byte, bytes))
AFTER_RUN(copy, (void *to, const void *from, size_t bytes), (to, from, bytes))
AFTER_RUN(copy_rows,
          (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
           size_t rows),
          (to, to_pitch, from, from_pitch, bytes, rows))
AFTER_RUN(wait, (void), ())
AFTER_RUN(query, (void), ())
AFTER_RUN(event_record, (void *event), (event))
AFTER_RUN(launch, (const struct kpar_device_call *call), (call))

/* Its caller has waited. A later function may get the same address. */
static kpar_status unload(void *code) {
  begin();
  forget_graphs(true);
  pthread_mutex_unlock(&lock);
  return driver->unload(code);
}

const struct kpar_device *kpar_runs_watch(const struct kpar_device *plain) {
  static struct kpar_device watched;
  watched = *(driver = plain);
  watched.release = release_after_run;
  watched.fill = fill_after_run;
  watched.copy = copy_after_run;
  watched.copy_rows = copy_rows_after_run;
  watched.wait = wait_after_run;
  watched.query = query_after_run;
  watched.event_record = event_record_after_run;
  watched.launch = launch_after_run;
  watched.unload = unload;
  return &watched;
}
