/* What the tuner knows of each problem: a request's inputs and outputs on this hardware. */
#include "tuner/problems.h"

#include "core/backend.h"
#include "support/error.h"
#include "support/quote.h"
#include "tools/spans.h"
#include "tools/variables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
  MAX_PROBLEMS = 10000,      /* an input that never repeats must not fill memory and the file */
  SAVE_INTERVAL_SECONDS = 60 /* so that a job that is killed keeps most of its results */
};

static struct kpar_text path;
static bool keeping, unsaved;
static double last_save;
static struct kpar_dictionary records, problems;

void kpar_problems_load(const char *file) {
  char *folder = *file == '/' ? NULL : get_current_dir_name(); /* the program may change it */
  if (folder) kpar_text_print(&path, "%s/", folder);
  free(folder);
  kpar_text_put(&path, file);
  keeping = kpar_tuning_file_read(path.bytes, &records);
  last_save = kpar_tools_seconds();
}

void kpar_problems_save(void) {
  if (keeping && unsaved) keeping = kpar_tuning_file_update(path.bytes, &records);
  unsaved = false;
  last_save = kpar_tools_seconds();
}

void kpar_problems_save_if_due(void) {
  if (unsaved && kpar_tools_seconds() > last_save + SAVE_INTERVAL_SECONDS) kpar_problems_save();
}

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

static void advance(struct kpar_problem *problem) {
  struct kpar_record *record = problem->record;
  if (kpar_search_advance(&problem->search, &record->tried)) return;
  struct kpar_text words = {0};
  kpar_search_write(&problem->search, &words);
  record->chosen = words.bytes;
  kpar_dictionary_clear(&record->tried);
}

static void set_up(struct kpar_problem *problem, const char *key, size_t count,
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

static struct kpar_problem *find_or_add(const char *key, size_t count, const kpar_value *outputs) {
  static bool warned;
  struct kpar_problem *problem = kpar_dictionary_find(&problems, key);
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

struct kpar_problem *kpar_problem_of(size_t input_count, const kpar_value *inputs,
                                     size_t output_count, const kpar_value *outputs) {
  static struct kpar_text key;
  key.length = 0;
  kpar_text_quote(&key, kpar_backend->hardware(), KPAR_FOR_FILE);
  kpar_text_put(&key, " ");
  kpar_text_put(&key, kpar_backend->name);
  for (size_t i = 0; i < input_count; i++) describe_input(&key, &inputs[i]);
  kpar_text_put(&key, " ->");
  for (size_t i = 0; i < output_count; i++) describe_output(&key, &outputs[i]);
  return find_or_add(key.bytes, output_count, outputs);
}

void kpar_problem_add_sample(struct kpar_problem *problem, const char *choice, double score) {
  struct kpar_record *record = problem->record;
  if (record->chosen) return; /* another thread has finished the search */
  struct kpar_measurement *tried = kpar_dictionary_get(&record->tried, choice, sizeof *tried);
  tried->score = tried->samples ? fmin(tried->score, score) : score;
  record->changed = unsaved = true;
  if (++tried->samples >= KPAR_SAMPLES) advance(problem);
}
