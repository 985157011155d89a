/* Checks and times every side's version of one row's kernel. */
#define _POSIX_C_SOURCE 200809L
#include "measure.h"

#include <kpar.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
  FEWEST_ROUNDS = 7,
  MOST_ROUNDS = 101,
  ROW_MICROSECONDS = 400000, /* no further round begins after this */
  SAMPLE_MICROSECONDS = 500, /* a shorter kernel is called several times for one sample */
  LAUNCHES = 200             /* few enough to fit in the GPU's queue */
};

struct runner {
  const struct side *side;
  const struct entry *entry;
  struct problem *problem;
  double samples[MOST_ROUNDS];
};

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

static void wait_for(const struct runner *runner) {
  if (runner->side->wait) runner->side->wait();
}

static void run_and_wait(const struct runner *runner, struct job *job) {
  runner->entry->run(job);
  wait_for(runner);
}

static struct job with_input(const struct problem *problem, int turn) {
  struct job job = problem->job;
  if (problem->inputs > 1) job.x = (int *)job.x + turn % problem->inputs * job.n;
  return job;
}

/* The first call is not timed: it meets the caches as another side left them. */
static double time_to_finish(const struct runner *runner) {
  static int turn;
  run_and_wait(runner, &runner->problem->job);
  double start = now(), spent = 0;
  int calls = 0;
  for (; spent < SAMPLE_MICROSECONDS; spent = now() - start, calls++) {
    struct job job = with_input(runner->problem, turn++);
    run_and_wait(runner, &job);
  }
  return spent / calls;
}

static double time_to_launch(const struct runner *runner) {
  double start = now();
  for (int i = 0; i < LAUNCHES; i++) runner->entry->run(&runner->problem->job);
  double spent = now() - start;
  wait_for(runner);
  return spent / LAUNCHES;
}

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double median(double *samples, int count) {
  qsort(samples, count, sizeof *samples, ascending);
  return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

static double target_of(const struct row *row, const char *peer) {
  for (size_t i = 0; i < sizeof row->targets / sizeof *row->targets; i++)
    if (row->targets[i].peer && !strcmp(row->targets[i].peer, peer)) return row->targets[i].ratio;
  return 0;
}

static int find_runners(const struct side *const *sides, const char *kernel, struct runner *found) {
  int count = 0;
  for (; *sides; sides++)
    for (const struct entry *entry = (*sides)->entries; entry->kernel; entry++)
      if (!strcmp(entry->kernel, kernel) && count < MAX_PEERS)
        found[count++] = (struct runner){.side = *sides, .entry = entry};
  return count;
}

static void run_afresh(const struct runner *runner) {
  clear_output(runner->problem);
  run_and_wait(runner, &runner->problem->job);
}

/* The sides take turns, so that a drifting clock rate or a busy machine hits them alike. */
static int take_samples(const struct row *row, struct runner *runners, int count) {
  double (*sample)(const struct runner *) =
      row->prepare == prepare_launch ? time_to_launch : time_to_finish;
  double end = now() + ROW_MICROSECONDS;
  int round = 0;
  for (; round < FEWEST_ROUNDS || (round < MOST_ROUNDS && now() < end); round++)
    for (int i = 0; i < count; i++) runners[i].samples[round] = sample(&runners[i]);
  return round;
}

/* Of a peer's several versions, the fastest counts. */
static int record(struct timing *timings, int count, struct timing timing) {
  if (!count || strcmp(timings[count - 1].peer, timing.peer) != 0) {
    timings[count] = timing;
    return count + 1;
  }
  struct timing *best = &timings[count - 1];
  if (timing.microseconds < best->microseconds) best->microseconds = timing.microseconds;
  best->wrong |= timing.wrong;
  return count;
}

int measure(const struct side *const *sides, const struct row *row, long size,
            struct timing timings[MAX_PEERS]) {
  struct runner runners[MAX_PEERS];
  int count = find_runners(sides, row->kernel, runners);
  struct problem ours = {.job.n = size, .type = row->type}, theirs = ours;
  theirs.in_device_memory = !strcmp(kpar_backend_name(), "cuda");
  row->prepare(&ours);
  bool is_shared = ours.in_device_memory == theirs.in_device_memory;
  if (!is_shared) row->prepare(&theirs);
  for (int i = 0; i < count; i++) runners[i].problem = i && !is_shared ? &theirs : &ours;
  run_afresh(&runners[1]);
  struct job wanted = copy_output(runners[1].problem);
  /* The serial side is always the reference, but is timed only where it has a target. */
  if (!strcmp(runners[1].entry->peer, "serial") && !target_of(row, "serial"))
    memmove(&runners[1], &runners[2], (--count - 1) * sizeof *runners);

  bool wrong[MAX_PEERS];
  for (int i = 0; i < count; i++) {
    run_afresh(&runners[i]);
    wrong[i] = !output_is(runners[i].problem, &wanted);
  }
  int rounds = take_samples(row, runners, count), recorded = 0;
  release(&ours);
  release(&theirs);
  for (int i = 0; i < count; i++) {
    const char *peer = runners[i].entry->peer;
    struct timing timing = {peer, median(runners[i].samples, rounds), target_of(row, peer),
                            wrong[i]};
    recorded = record(timings, recorded, timing);
  }
  return recorded;
}
