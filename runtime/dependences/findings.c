/* What is said of a collision, or of a misuse of what the directive names. */
#include "dependences/dependences.h"
#include "dependences/history.h"
#include "support/error.h"

#include <kpar/watch.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void fail_for_misuse(const struct kpar_launch *launch, struct kpar_use use,
                                      const struct kpar_tested_extent *extent, bool is_unset) {
  static const char *const problems[][2] = {
      [KPAR_EXTENT_OWN] = {"reads", "before setting it, and each iteration's own starts without a "
                                    "value; set it first in the body"},
      [KPAR_EXTENT_SECTION] = {"leaves the section", "; make the section cover every subscript"},
      [KPAR_EXTENT_TARGET] = {"reaches the target", "under another name; name it as the directive "
                                                    "does, or remove the directive"},
      [KPAR_EXTENT_PRIVATE] = {"reaches the private",
                               "under another name; name it as the directive "
                               "does"},
      [KPAR_EXTENT_BOUND] = {"changes",
                             ", which the loop's header reads; a parallel loop needs its "
                             "trip count before it starts, so remove the directive"}};
  const char *const *problem = problems[is_unset ? KPAR_EXTENT_OWN : extent->kind];
  kpar_fail("%s:%u: kernel %s: in iteration %lu, '%s' on line %u %s '%s'%s%s", launch->kernel->file,
            launch->kernel->line, launch->name, use.iteration, use.text, use.line, problem[0],
            extent->text, *problem[1] >= 'a' ? " " : "", problem[1]);
}

static void print_use(FILE *file, struct kpar_use use, bool is_inner) {
  if (use.iteration)
    fprintf(file, "%siteration %lu", is_inner ? "inner " : "", use.iteration);
  else
    fputs("the code after the loop", file);
  fprintf(file, " %s as '%s' on line %u", use.reads ? "reads" : "writes", use.text, use.line);
}

static char *describe(const struct kpar_collision *found) {
  char *text = NULL;
  size_t length;
  FILE *file = open_memstream(&text, &length);
  if (!file) kpar_fail("out of host memory");
  fputs("what ", file);
  print_use(file, found->uses[0], found->is_inner);
  fputs(", ", file);
  print_use(file, found->uses[1], found->is_inner);
  fclose(file);
  return text;
}

void kpar_record_collision(struct kpar_launch *launch, struct kpar_test *test,
                           const struct kpar_collision *found) {
  struct kpar_history *history = kpar_history_of(test);
  if (found->extent) fail_for_misuse(launch, found->uses[0], found->extent, false);
  const char *first = history->finding;
  char *text = first ? NULL : describe(found);
  if (text && !atomic_compare_exchange_strong(&history->finding, &first, text)) free(text);
  launch->collision = history->finding;
}

void kpar_tell_collision(const struct kpar_launch *launch, struct kpar_test *test) {
  struct kpar_history *history = kpar_history_of(test);
  if (!history->is_told && !atomic_exchange(&history->is_told, true))
    kpar_warn("%s:%u: kernel %s runs in order: %s", launch->kernel->file, launch->kernel->line,
              launch->name, launch->collision);
}

/* On the host, the bits above `shifts[0]` may number the thread instead; see host_watch.c. */
static unsigned long iteration_of(const struct kpar_launch *launch, const struct kpar_watch *watch,
                                  kpar_word id) {
  const struct kpar_finding *finding = &watch->finding;
  unsigned level = finding->kind == KPAR_COLLISION ? finding->where : 0,
           shift = watch->shifts[level];
  if (level) return id < finding->since ? 0 : ((id - finding->since) >> shift) + 1;
  return launch->on_host && shift ? id % (1UL << shift) : id >> shift;
}

static const struct kpar_watched_access *access_of(const struct kpar_launch *launch,
                                                   kpar_word mark) {
  const struct kpar_watched_access *access = launch->test->watched;
  while ((access->number ^ mark >> KPAR_HASH_BITS) % (1U << KPAR_NUMBER_BITS)) access++;
  return access;
}

static struct kpar_use use_of(const struct kpar_launch *launch, const struct kpar_watch *watch,
                              kpar_word mark) {
  const struct kpar_watched_access *access = access_of(launch, mark);
  return (struct kpar_use){access->text, access->line, false,
                           iteration_of(launch, watch, kpar_id_of(mark))};
}

void kpar_watch_conclude(struct kpar_launch *launch, const struct kpar_watch *watch,
                         bool can_save_result) {
  const struct kpar_finding *finding = &watch->finding;
  struct kpar_use first = use_of(launch, watch, finding->marks[0]);
  if (finding->kind != KPAR_COLLISION)
    fail_for_misuse(launch, first, &launch->test->extents[finding->where],
                    finding->kind == KPAR_UNSET_READ);
  struct kpar_collision found = {
      {first, use_of(launch, watch, finding->marks[1])}, finding->where > 0, NULL};
  found.uses[1].reads = access_of(launch, finding->marks[1])->always & KPAR_READ;
  if (!can_save_result)
    kpar_fail("%s:%u: kernel %s: its iterations depend on each other: %s; remove the directive, or "
              "add 'independent' if their order cannot matter",
              launch->kernel->file, launch->kernel->line, launch->name, describe(&found));
  kpar_record_collision(launch, launch->test, &found);
  kpar_history_of(launch->test)->dependent |= 1U << launch->doubts;
}
