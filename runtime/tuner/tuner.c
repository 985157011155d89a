/* The tuner behind KPAR_TUNE: a client that answers requests, and measures what its answers gain.
 *
 * While a problem is being searched, each context that asks for it is a trial. Once it has settled,
 * answering costs a look-up and no wait. */
#include "tuner/tuner.h"

#include "core/backend.h"
#include "core/settings.h"
#include "tools/clients.h"
#include "tools/spans.h"
#include "tuner/problems.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* A context that has a goal or a trial. */
struct watch {
  size_t context;
  pthread_t thread;
  bool has_goal;
  kpar_goal goal;
  struct kpar_problem *problem; /* null: no trial */
  struct kpar_text choice;
  bool overruled;
  bool disturbed;                   /* a trial inside it has changed its time */
  const struct kpar_launch *launch; /* if it is a launch's */
  double start;
  struct kpar_timestamp *begin, *end;
  struct watch *next;
};

static struct watch *watches;

static struct watch **link_to(size_t context) {
  struct watch **link = &watches;
  while (*link && (*link)->context != context) link = &(*link)->next;
  return link;
}

static struct watch *watch_of(size_t context) {
  struct watch **link = link_to(context);
  if (!*link) {
    *link = kpar_zeroed(sizeof **link);
    (*link)->context = context;
    (*link)->thread = pthread_self();
  }
  return *link;
}

static void begin_trial(struct watch *watch, struct kpar_problem *problem) {
  for (struct watch *outer = watches; outer; outer = outer->next)
    if (outer->problem && pthread_equal(outer->thread, watch->thread)) outer->disturbed = true;
  watch->problem = problem;
  watch->launch = kpar_current_launch();
  kpar_search_write(&problem->search, &watch->choice);
  if (!watch->has_goal) kpar_backend->fence();
  watch->start = kpar_tools_seconds();
}

static void request_values(size_t context, size_t input_count, const kpar_value *inputs,
                           size_t output_count, kpar_value *outputs) {
  struct kpar_problem *problem = kpar_problem_of(input_count, inputs, output_count, outputs);
  if (!problem) return;

  struct watch *watch = problem->record->chosen ? NULL : watch_of(context);
  /* A context has one score, so a second problem in it waits until the first has settled. */
  if (watch && watch->problem && watch->problem != problem) return;
  for (size_t i = 0; i < output_count; i++)
    kpar_axis_value(&problem->search.axes[i], problem->search.choice[i], &outputs[i].value);
  if (watch && !watch->problem) begin_trial(watch, problem);
}

static void declare_goal(size_t context, kpar_optimization_goal goal) {
  struct watch *watch = watch_of(context);
  watch->has_goal = true;
  watch->goal = goal.goal;
}

static void answer_overruled(size_t context) {
  struct watch *watch = *link_to(context);
  if (watch) watch->overruled = true;
}

/* The trial of the launch that this thread is queueing, or null. */
static struct watch *watch_of_launch(void) {
  struct watch *watch = watches;
  while (watch && !(watch->launch && watch->launch == kpar_current_launch())) watch = watch->next;
  return watch;
}

static void begin_device_work(void) {
  struct watch *watch = watch_of_launch();
  if (watch && !watch->begin) watch->begin = kpar_timestamp_record();
}

static void end_device_work(void) {
  struct watch *watch = watch_of_launch();
  if (watch && watch->begin && !watch->end) watch->end = kpar_timestamp_record();
}

/* Returns false if the trial has measured nothing. */
static bool score_of(const struct watch *watch, const kpar_value *goal, double *score) {
  if (watch->overruled || kpar_tools_closing()) return false;
  if (watch->has_goal) {
    if (!goal->info) return false;
    double value = goal->info->type == KPAR_INT64 ? (double)goal->value.int64 : goal->value.real;
    *score = fmax(-DBL_MAX, fmin(watch->goal == KPAR_MAXIMIZE ? -value : value,
                                 DBL_MAX)); /* NaN is the worst */
  } else if (watch->end) {
    *score = kpar_timestamp_seconds(watch->begin, watch->end);
  } else {
    if (watch->disturbed) return false;
    kpar_backend->fence();
    *score = kpar_tools_seconds() - watch->start;
  }
  return true;
}

static void end_context(size_t context, kpar_value goal) {
  struct watch **link = link_to(context);
  struct watch *watch = *link;
  if (watch) {
    *link = watch->next;
    double score = 0;
    if (watch->problem && score_of(watch, &goal, &score))
      kpar_problem_add_sample(watch->problem, watch->choice.bytes, score);
    if (watch->begin) kpar_timestamp_recycle(watch->begin);
    if (watch->end) kpar_timestamp_recycle(watch->end);
    kpar_text_free(&watch->choice);
    free(watch);
  }
  if (!watches) kpar_problems_save_if_due();
}

void kpar_tuner_connect(struct kpar_client *client) {
  const char *setting = kpar_setting("KPAR_TUNE");
  if (!setting) return;
  kpar_problems_load(setting);
  client->begin_device_work = begin_device_work;
  client->end_device_work = end_device_work;
  client->answer_overruled = answer_overruled;
  client->on = (kpar_callbacks){
      .request_tool_settings = kpar_decline_fences,
      .finalize_library = kpar_problems_save,
      .request_values = request_values,
      .declare_optimization_goal = declare_goal,
      .end_context = end_context,
  };
}
