/* The tuner behind KPAR_TUNE: a client that answers requests, and measures what its answers gain.
 *
 * A problem is a request's inputs and outputs on this hardware. While one is being searched, each
 * context that asks for it is a trial. Once it has settled, answering costs a look-up and no wait.
 */
#include "error.h"
#include "runtime.h"
#include "settings.h"
#include "tools/clients.h"
#include "tools/search.h"
#include "tools/spans.h"
#include "tools/tuning_file.h"
#include "tools/variables.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  MAX_PROBLEMS = 10000,      /* an input that never repeats must not fill memory and the file */
  SAVE_INTERVAL_SECONDS = 60 /* so that a job that is killed keeps most of its results */
};

struct problem {
  struct kpar_record *record;
  struct kpar_search search;
};

/* A context that has a goal or a trial. */
struct watch {
  size_t context;
  pthread_t thread;
  bool has_goal;
  kpar_goal goal;
  struct problem *problem; /* null: no trial */
  struct kpar_text choice;
  bool overruled;
  bool disturbed;                   /* a trial inside it has changed its time */
  const struct kpar_launch *launch; /* if it is a launch's */
  double start;
  struct kpar_mark *begin, *end;
  struct watch *next;
};

static struct kpar_text path;
static bool keeping, unsaved;
static double last_save;
static struct kpar_dictionary records, problems;
static struct watch *watches;

static void save(void) {
  if (keeping && unsaved) keeping = kpar_tuning_file_update(path.bytes, &records);
  unsaved = false;
  last_save = kpar_tools_seconds();
}

/* Problems. */

static void describe_input(struct kpar_text *text, const kpar_value *input) {
  const struct kpar_variable *variable = kpar_variable_of(input->id, "KPAR_TUNE");
  if (variable->goal) return; /* a result, and not a circumstance */
  kpar_text_put(text, " ");
  kpar_text_quote(text, variable->name, KPAR_FOR_FILE);
  kpar_text_put(text, "=");
  const struct kpar_launch *launch = kpar_current_launch();
  if (input->id == KPAR_INPUT_KERNEL_NAME && launch)
    kpar_text_quote(text, launch->name, KPAR_FOR_FILE); /* in full */
  else
    kpar_datum_write(text, variable->info.type, &input->value);
}

/* The words are kept, since a launch asks every time. */
static void describe_output(struct kpar_text *text, const kpar_value *output) {
  static KPAR_LIST(struct kpar_text) words; /* by id */
  while (words.count <= output->id) KPAR_APPEND(words) = (struct kpar_text){0};
  struct kpar_text *word = &words.items[output->id];
  if (!word->length) {
    struct kpar_axis axis = kpar_axis_of(output->info);
    kpar_text_put(word, " ");
    kpar_text_quote(word, kpar_variable_of(output->id, "KPAR_TUNE")->name, KPAR_FOR_FILE);
    kpar_text_print(word, "#%08" PRIx32, kpar_axis_fingerprint(&axis));
  }
  kpar_text_put(text, word->bytes);
}

static void advance(struct problem *problem) {
  struct kpar_record *record = problem->record;
  if (kpar_search_advance(&problem->search, &record->tried)) return;
  struct kpar_text words = {0};
  kpar_search_write(&problem->search, &words);
  record->chosen = words.bytes;
  kpar_dictionary_clear(&record->tried);
}

static void set_up(struct problem *problem, const char *key, size_t count,
                   const kpar_value *outputs) {
  struct kpar_search *search = &problem->search;
  *search = (struct kpar_search){count, kpar_zeroed(count * sizeof *search->axes),
                                 kpar_zeroed(count * sizeof *search->start),
                                 kpar_zeroed(count * sizeof *search->choice)};
  for (size_t i = 0; i < count; i++) {
    search->axes[i] = kpar_axis_of(outputs[i].info);
    search->start[i] = kpar_axis_nearest(&search->axes[i], &outputs[i].value);
  }
  struct kpar_record *record = kpar_dictionary_get(&records, key, sizeof *record);
  problem->record = record;
  if (record->chosen && kpar_search_read(search, record->chosen)) return;
  if (record->chosen)
    kpar_warn("the tuning file %s has chosen %s, which is not among the candidates; tuning again",
              path.bytes, record->chosen);
  free(record->chosen);
  record->chosen = NULL;
  advance(problem);
}

static struct problem *problem_of(const char *key, size_t count, const kpar_value *outputs) {
  static bool warned;
  struct problem *problem = kpar_dictionary_find(&problems, key);
  if (problem) return problem;
  if (records.entries.count >= MAX_PROBLEMS && !kpar_dictionary_find(&records, key)) {
    if (!warned)
      kpar_warn("the tuner has met %d different requests, and leaves new ones at their defaults; "
                "give inputs and kernel names fewer values",
                MAX_PROBLEMS);
    warned = true;
    return NULL;
  }
  problem = kpar_dictionary_get(&problems, key, sizeof *problem);
  set_up(problem, key, count, outputs);
  return problem;
}

/* Trials. */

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

static void begin_trial(struct watch *watch, struct problem *problem) {
  for (struct watch *outer = watches; outer; outer = outer->next)
    if (outer->problem && pthread_equal(outer->thread, watch->thread)) outer->disturbed = true;
  watch->problem = problem;
  watch->launch = kpar_current_launch();
  kpar_search_write(&problem->search, &watch->choice);
  if (!watch->has_goal) kpar_quiet_fence();
  watch->start = kpar_tools_seconds();
}

static void request_values(size_t context, size_t input_count, const kpar_value *inputs,
                           size_t output_count, kpar_value *outputs) {
  static struct kpar_text key;
  key.length = 0;
  kpar_text_quote(&key, kpar_hardware_name(), KPAR_FOR_FILE);
  kpar_text_put(&key, " ");
  kpar_text_put(&key, kpar_backend_name());
  for (size_t i = 0; i < input_count; i++) describe_input(&key, &inputs[i]);
  kpar_text_put(&key, " ->");
  for (size_t i = 0; i < output_count; i++) describe_output(&key, &outputs[i]);
  struct problem *problem = problem_of(key.bytes, output_count, outputs);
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
  if (watch && !watch->begin) watch->begin = kpar_mark_record();
}

static void end_device_work(void) {
  struct watch *watch = watch_of_launch();
  if (watch && watch->begin && !watch->end) watch->end = kpar_mark_record();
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
    *score = kpar_mark_seconds(watch->begin, watch->end);
  } else {
    if (watch->disturbed) return false;
    kpar_quiet_fence();
    *score = kpar_tools_seconds() - watch->start;
  }
  return true;
}

static void add_sample(const struct watch *watch, double score) {
  struct kpar_record *record = watch->problem->record;
  if (record->chosen) return; /* another thread has finished the search */
  struct kpar_measurement *tried =
      kpar_dictionary_get(&record->tried, watch->choice.bytes, sizeof *tried);
  tried->score = tried->samples ? fmin(tried->score, score) : score;
  record->changed = unsaved = true;
  if (++tried->samples >= KPAR_SAMPLES) advance(watch->problem);
}

static void end_context(size_t context, kpar_value goal) {
  struct watch **link = link_to(context);
  struct watch *watch = *link;
  if (watch) {
    *link = watch->next;
    double score = 0;
    if (watch->problem && score_of(watch, &goal, &score)) add_sample(watch, score);
    if (watch->begin) kpar_mark_recycle(watch->begin);
    if (watch->end) kpar_mark_recycle(watch->end);
    kpar_text_free(&watch->choice);
    free(watch);
  }
  if (unsaved && !watches && kpar_tools_seconds() > last_save + SAVE_INTERVAL_SECONDS) save();
}

void kpar_tuner_connect(struct kpar_client *client) {
  const char *setting = kpar_setting("KPAR_TUNE");
  if (!setting) return;
  char *folder = *setting == '/' ? NULL : get_current_dir_name(); /* the program may change it */
  if (folder) kpar_text_print(&path, "%s/", folder);
  free(folder);
  kpar_text_put(&path, setting);
  keeping = kpar_tuning_file_read(path.bytes, &records);
  last_save = kpar_tools_seconds();
  client->begin_device_work = begin_device_work;
  client->end_device_work = end_device_work;
  client->answer_overruled = answer_overruled;
  client->on = (kpar_callbacks){
      .request_tool_settings = kpar_decline_fences,
      .finalize_library = save,
      .request_values = request_values,
      .declare_optimization_goal = declare_goal,
      .end_context = end_context,
  };
}
