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
  if (use.is_header)
    fputs("the inner loop's directive or header", file);
  else if (use.iteration)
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
  fputs(found->is_stray ? " has an address that leads nowhere" : ", ", file);
  if (!found->is_stray) print_use(file, found->uses[1], found->is_inner);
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
                                  kpar_word mark) {
  const struct kpar_finding *finding = &watch->finding;
  const unsigned *shifts = watch->shifts;
  unsigned level = finding->kind == KPAR_COLLISION ? finding->where : 0;
  if (level) return mark < finding->since ? 0 : (mark - finding->since) >> shifts[level];
  if (launch->on_host && shifts[0] > shifts[2]) return mark % (1ULL << shifts[0]) >> shifts[2];
  return mark >> shifts[0];
}

static struct kpar_use use_of(const struct kpar_launch *launch, const struct kpar_watch *watch,
                              kpar_word mark) {
  const struct kpar_watched_access *access = kpar_access_of(launch->test, watch, mark);
  return (struct kpar_use){access->text, access->line, access->always & KPAR_READ,
                           watch->finding.where &&
                               (access->always | access->at_times) & KPAR_WATCH_HEADER,
                           iteration_of(launch, watch, mark)};
}

void kpar_watch_conclude(struct kpar_launch *launch, const struct kpar_watch *watch,
                         bool can_save_result) {
  const struct kpar_finding *finding = &watch->finding;
  if (finding->kind > KPAR_COLLISION)
    fail_for_misuse(launch, use_of(launch, watch, finding->marks[0]),
                    &launch->test->extents[finding->where], finding->kind == KPAR_UNSET_READ);
  int store = !(finding->marks[0] & (KPAR_MARK_STORES | KPAR_MARK_UPDATES));
  struct kpar_collision found = {
      {use_of(launch, watch, finding->marks[store]), use_of(launch, watch, finding->marks[!store])},
      finding->where > 0,
      NULL,
      !finding->kind};
  found.uses[0].reads = false;
  if (found.is_stray) found.uses[0] = use_of(launch, watch, watch->stray);
  if (!can_save_result)
    kpar_fail("%s:%u: kernel %s: its iterations depend on each other: %s; use 'reduce' or "
              "'atomic' for a sum, or 'private' for a temporary; add 'independent' if their order "
              "cannot matter, or else remove "
              "the directive",
              launch->kernel->file, launch->kernel->line, launch->name, describe(&found));
  kpar_record_collision(launch, launch->test, &found);
  kpar_history_of(launch->test)->dependent |= kpar_kind_of(launch);
}
